/** The connection for one token, and the stores that its handshake response creates. */

import { effect, signal } from "@preact/signals";
import { Connection } from "./protocol/connection.ts";
import { buildLink, type Moment } from "./protocol/links.ts";
import type { ServerMessage } from "./protocol/messages.ts";
import {
  discardPendingToken,
  getAddressToken,
  markHostTab,
  saveAcceptedToken,
} from "./protocol/saved_tokens.ts";
import { MatchStore } from "./store/match_store.ts";
import { UiStore } from "./store/ui_store.ts";

export class Session {
  readonly connection: Connection;
  /** True once the server has accepted the token as the host's. */
  readonly isHost = signal(false);
  /** Non-null once the server has accepted the token as a match's. */
  readonly ui = signal<UiStore | null>(null);
  readonly #disposeRefusalEffect: () => void;
  #disposeSeekEffect?: () => void;

  constructor(token: string) {
    this.connection = new Connection(token, (message) => this.#handleMessage(message));
    this.#disposeRefusalEffect = effect(() => {
      if (this.connection.refusal.value?.code === "bad_token") discardPendingToken(this.token);
    });
  }

  get token(): string {
    return this.connection.token;
  }

  /** Show `moment` as soon as the match has loaded, or the live state if `moment` is null. */
  seekToMoment(moment: Moment | null): void {
    this.#disposeSeekEffect?.();
    if (moment === null) return this.ui.peek()?.timeline.showLiveState();
    let isSeekApplied = false;
    this.#disposeSeekEffect = effect(() => {
      const timeline = this.ui.value?.timeline;
      if (!timeline) return;
      if (!isSeekApplied) timeline.seekToMoment(moment);
      isSeekApplied = true;
      // Remove `moment` from the URL on returning to the live state, so that a reload stays live.
      if (timeline.isLive.value) {
        history.replaceState(history.state, "", buildLink(getAddressToken(this.token)));
      }
    });
  }

  close(): void {
    this.#disposeRefusalEffect();
    this.#disposeSeekEffect?.();
    this.ui.peek()?.timeline.showLiveState();
    this.connection.close();
  }

  #handleMessage(message: ServerMessage): void {
    const match = this.ui.peek()?.match;
    if (match) match.handleMessage(message);
    else if (message.type === "Welcome") {
      saveAcceptedToken(this.token);
      this.ui.value = new UiStore(new MatchStore(this.connection, message));
    } else if (message.type === "HostWelcome" && !this.isHost.peek()) {
      saveAcceptedToken(this.token);
      markHostTab();
      this.isHost.value = true;
    }
  }
}

/** Move `connection` and this browser to `token`, which has replaced the connection's own. */
export function adoptReplacementToken(connection: Connection, token: string): void {
  connection.token = token;
  saveAcceptedToken(token);
  history.replaceState(history.state, "", buildLink(getAddressToken(token)));
}
