/** The host's home screen, for creating matches and opening existing ones. */

import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { openBuilder } from "../builder/builder_store.ts";
import { Button } from "../components/button.tsx";
import { ConnectionStatus } from "../components/connection_status.tsx";
import { Dialog } from "../components/dialog.tsx";
import { useDocumentTitle } from "../components/document_title.ts";
import { Icon, type IconName } from "../components/icon.tsx";
import { InviteLinks } from "../components/invite_links.tsx";
import { Logo } from "../components/logo.tsx";
import { openLab } from "../components/overlay_route.ts";
import { catchRefusalAsToast } from "../components/toasts.tsx";
import { useQuery } from "../components/use_query.ts";
import { TableEditor } from "../editor/editor.tsx";
import { closeEditor, isEditorOpen, openEditor } from "../editor/table_drafts.ts";
import type { Connection } from "../protocol/connection.ts";
import { buildLink } from "../protocol/links.ts";
import type { Settings, Tokens } from "../protocol/messages.ts";
import { RecordImportSection } from "../records/record_import.tsx";
import { TableImage } from "../table/terrain.tsx";
import { HostLinkSection } from "./host_link.tsx";
import { MatchForm } from "./match_form.tsx";
import { MatchFormStore } from "./match_form_store.ts";
import { MatchList } from "./match_list.tsx";
import { requestMatch } from "./match_request.ts";

type RematchOptions = { table_from?: string; crews_from?: string };

export function HomeScreen({ connection }: { connection: Connection }) {
  useDocumentTitle("Matches");
  const catalogue = useQuery(connection, { type: "GetCatalogue" }, "Catalogue");
  const isMatchFormOpen = useSignal(false);
  const matchFormStore = useMemo(() => new MatchFormStore(connection), [connection]);
  const inviteTokens = useSignal<Tokens | null>(null);
  const [heroTable] = Object.values(catalogue?.tables ?? {});

  async function createMatch(
    settings: Settings,
    rematchOptions: RematchOptions = {},
  ): Promise<Tokens | undefined> {
    if (connection.pendingRequests.value.length) return;
    const request = { type: "CreateMatch" as const, settings, ...rematchOptions };
    return (await catchRefusalAsToast(requestMatch(connection, request)))?.tokens;
  }

  async function handleRematch(settings: Settings, matchId: string) {
    // Copy the table from `matchId`, as it may be imported or edited. Regenerate a random table.
    const table_from = settings.table === "random" ? undefined : matchId;
    inviteTokens.value = await createMatch(settings, { table_from, crews_from: matchId }) ?? null;
  }

  async function createAndOpenMatch(botFlags: boolean[], selectToken: (tokens: Tokens) => string) {
    const tokens = await createMatch({ seats: botFlags.map((bot) => ({ bot })) });
    if (tokens) location.assign(buildLink(selectToken(tokens)));
  }

  return (
    <div class="home-screen">
      <header class="hero dark-theme">
        {heroTable && <TableImage table={heroTable.table} />}
        <div class="row justify-between">
          <Logo />
          <ConnectionStatus connection={connection} />
        </div>
        <h1>
          Grab the loot.<br />Get out alive.
        </h1>
        <p>The server measures, rolls and remembers. Everyone else just needs a link.</p>
        <div class="start-buttons">
          <StartButton
            icon="target"
            name="Play the bot"
            description="Straight to the table with a stock crew"
            onClick={() =>
              createAndOpenMatch([false, true], ({ seats }) => Object.values(seats)[0])}
          />
          <StartButton
            icon="eye"
            name="Watch two bots"
            description="See how a match goes"
            onClick={() => createAndOpenMatch([true, true], ({ spectator }) => spectator)}
          />
          <StartButton
            icon="crews"
            name="Set up a match"
            description="Choose the rules and invite friends"
            onClick={() => isMatchFormOpen.value = true}
          />
          <StartButton
            icon="plus"
            name="Build a crew"
            description="Or import one, to save or print"
            onClick={() => openBuilder()}
          />
          <StartButton
            icon="chart"
            name="Open the lab"
            description="Compare the damage systems"
            onClick={openLab}
          />
        </div>
      </header>
      <main>
        <MatchList connection={connection} onRematch={handleRematch} />
        <section class="stack" aria-label="Tables">
          <h2>Tables</h2>
          <p class="hint">Draw your own, trace a photo, or bring a map from a map maker.</p>
          <div class="row">
            <Button icon="outline" onClick={openEditor}>
              Open the table editor
            </Button>
          </div>
        </section>
        <RecordImportSection connection={connection} />
        <HostLinkSection connection={connection} />
      </main>
      {isEditorOpen.value && !isMatchFormOpen.value && catalogue && (
        <TableEditor
          connection={connection}
          catalogue={catalogue}
          onSubmit={() => {
            matchFormStore.selectOpenDraft();
            closeEditor();
            isMatchFormOpen.value = true;
          }}
        />
      )}
      {isMatchFormOpen.value && catalogue && (
        <Dialog
          title="Set up a match"
          onClose={() => isMatchFormOpen.value = false}
        >
          <MatchForm
            formStore={matchFormStore}
            isOpen={isMatchFormOpen}
            connection={connection}
            catalogue={catalogue}
            onCreated={(tokens) => {
              isMatchFormOpen.value = false;
              inviteTokens.value = tokens;
            }}
          />
        </Dialog>
      )}
      {inviteTokens.value && (
        <Dialog
          title="Your match is ready"
          onClose={() => inviteTokens.value = null}
        >
          <p>Send each player their own link, and open yours.</p>
          <InviteLinks tokens={inviteTokens.value} />
        </Dialog>
      )}
    </div>
  );
}

function StartButton(
  props: { icon: IconName; name: string; description: string; onClick(): void },
) {
  return (
    <button type="button" class="start-button" onClick={props.onClick}>
      <Icon name={props.icon} />
      <strong>{props.name}</strong>
      <small>{props.description}</small>
    </button>
  );
}
