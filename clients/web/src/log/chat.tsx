/** Table chat and gallery chat. The server withholds the gallery from players, to prevent coaching. */

import { Button } from "../components/button.tsx";
import { Checkbox, Form, TextField } from "../components/fields.tsx";
import { SideMarker } from "../components/side_marker.tsx";
import {
  MAX_PLAYER_NAME_LENGTH,
  MAX_TEXT_LENGTH,
  type Noted,
  type Said,
  SPECTATOR,
} from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import type { MatchStore } from "../store/match_store.ts";
import { getPlayerName } from "../text/format.ts";
import { Scroller } from "./scroller.tsx";

const MAX_DISPLAYED_MESSAGES = 500;
const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

type ChatMessage = Noted & { entry: Said };

/** List one chat's messages, except those that the server or an export has redacted. */
export function listChatMessages(match: MatchStore, isGallery: boolean): ChatMessage[] {
  return match.stepLog.journal.entries.value.filter((journalEntry): journalEntry is ChatMessage =>
    journalEntry.entry.type === "Said" && journalEntry.entry.gallery === isGallery &&
    journalEntry.entry.text !== ""
  );
}

export function TableChat() {
  const { role } = useMatch();
  return (
    <div class="chat">
      <MessageList isGallery={false} />
      {role === SPECTATOR
        ? <p class="hint">Spectators talk in the gallery.</p>
        : <MessageForm isGallery={false} />}
    </div>
  );
}

export function GalleryChat() {
  const match = useMatch();
  const isOpen = match.replica.room.value.gallery;
  return (
    <div class="chat">
      {match.isGm && (
        <Checkbox
          label="Spectators may chat"
          value={isOpen}
          onChange={(isOpen) => match.sendWrite({ type: "SetGallery", open: isOpen }, "Gallery")}
        />
      )}
      <MessageList isGallery />
      {isOpen || match.isGm
        ? <MessageForm isGallery />
        : <p class="hint">The GM has turned spectators' chat off.</p>}
    </div>
  );
}

function MessageList({ isGallery }: { isGallery: boolean }) {
  const match = useMatch();
  const { crews } = match.replica.state.value;
  const { journal } = match.stepLog,
    messages = listChatMessages(match, isGallery).slice(-MAX_DISPLAYED_MESSAGES);
  const hasEarlierMessages = !journal.isComplete.value && messages.length < MAX_DISPLAYED_MESSAGES;
  return (
    <Scroller
      label={isGallery ? "Gallery" : "Chat"}
      firstEntryKey={`${journal.startRev} ${messages[0]?.rev}`}
      onLoadEarlier={hasEarlierMessages ? () => journal.loadEarlierEntries() : null}
    >
      {messages.length === 0 && !hasEarlierMessages && (
        <p class="hint">
          {isGallery
            ? "Players' links do not get this chat while the match is on."
            : "Nobody has spoken yet."}
        </p>
      )}
      {messages.map(({ rev, by: senderRole, at: timestamp, entry }) => (
        <div key={rev} class="chat-message">
          {senderRole in crews && <SideMarker seat={senderRole} />}
          <strong>
            <bdi>{entry.name || getPlayerName(match.replica.room.value, senderRole)}</bdi>
          </strong>
          {/* Spectators choose their own names, so tag them to prevent impersonation of the GM. */}
          {senderRole === SPECTATOR && entry.name && <span class="hint">spectator</span>}
          <time class="hint">{TIME_FORMAT.format(timestamp)}</time>
          <p dir="auto">{entry.text}</p>
        </div>
      ))}
    </Scroller>
  );
}

function MessageForm({ isGallery }: { isGallery: boolean }) {
  const match = useMatch(), { chat } = useUi();
  const text = chat.getDraft(isGallery), name = chat.senderName;
  return (
    <Form onSubmit={() => chat.sendDraft(isGallery)}>
      <UnsentMessages isGallery={isGallery} />
      <div class="message-form">
        {match.role === SPECTATOR && (
          <TextField
            label="Your name"
            maxLength={MAX_PLAYER_NAME_LENGTH}
            value={name.value}
            onChange={(value) => name.value = value}
          />
        )}
        <TextField
          label="Message"
          maxLength={MAX_TEXT_LENGTH}
          value={text.value}
          onChange={(value) => text.value = value}
        />
        <Button>Send</Button>
      </div>
    </Form>
  );
}

function UnsentMessages({ isGallery }: { isGallery: boolean }) {
  const { connection } = useMatch(), { chat } = useUi();
  if (connection.status.value === "connected") return null;
  const messages = chat.outbox.value.filter((message) => message.isGallery === isGallery);
  return (
    <>
      {messages.map(({ id, text }) => (
        <p key={id} class="hint" role="status">
          Waiting for the server: <bdi>{text}</bdi>
        </p>
      ))}
    </>
  );
}
