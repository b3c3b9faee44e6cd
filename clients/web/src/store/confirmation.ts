/** Holds back a command that forfeits something until the player confirms it. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { showToast } from "../components/toasts.tsx";
import type { Command, State } from "../protocol/messages.ts";
import { createQuery } from "../protocol/query.ts";
import type { MatchStore } from "./match_store.ts";
import { isSameTurn } from "./prepared_command.ts";
import type { LabeledCommand, Selection } from "./selection.ts";

type SendCommand = (command: Command, label: string) => unknown;

interface ConfirmationPrompt extends LabeledCommand {
  /** The server's description of what `command` gives up. */
  forfeit: string;
  /** The state that `forfeit` was computed for, and its version. */
  state: State;
  stateVersion: string;
}

export class Confirmation {
  readonly prompt = signal<ConfirmationPrompt | null>(null);
  /** False from a state change until the server has confirmed that the forfeit is unchanged. */
  readonly isPromptCurrent: ReadonlySignal<boolean>;
  readonly #match: MatchStore;
  readonly #selection: Selection;
  readonly #sendCommand: SendCommand;

  constructor(
    match: MatchStore,
    selection: Selection,
    seat: ReadonlySignal<string | null>,
    sendCommand: SendCommand,
  ) {
    this.#match = match;
    this.#selection = selection;
    this.#sendCommand = sendCommand;

    const recheckRequest = computed(() => {
      const prompt = this.prompt.value;
      return prompt && prompt.stateVersion !== match.replica.stateVersion.value
        ? { type: "GetPreview" as const, command: prompt.command, seat: seat.value }
        : null;
    });
    const recheckResult = createQuery(match.connection, "Previewed", () => recheckRequest.value);
    this.isPromptCurrent = computed(() => recheckRequest.value === null);
    effect(() => {
      const result = recheckResult.value;
      if (result && result.request === recheckRequest.value) {
        this.#renewPrompt(result.response?.preview.forfeit);
      }
    });
  }

  /** Send `command`, or open `prompt` if it has a `forfeit`, by default from the legal actions. */
  submitCommand(command: Command, label: string, forfeit = this.#findListedForfeit(command)): void {
    if (forfeit) this.prompt.value = { command, label, forfeit, ...this.#getCurrentState() };
    else this.#sendCommand(command, label);
  }

  dismissPrompt(): void {
    this.prompt.value = null;
  }

  /** Keep `prompt` open if its turn and `forfeit` are unchanged. Otherwise close it, and say so. */
  #renewPrompt(forfeit?: string | null): void {
    const prompt = this.prompt.peek()!, current = this.#getCurrentState();
    if (forfeit === prompt.forfeit && isSameTurn(prompt.state, current.state)) {
      this.prompt.value = { ...prompt, ...current };
    } else {
      this.dismissPrompt();
      showToast(`The match has changed, so “${prompt.label}” was not sent.`);
    }
  }

  #getCurrentState(): Pick<ConfirmationPrompt, "state" | "stateVersion"> {
    const { state, stateVersion } = this.#match.replica;
    return { state: state.peek(), stateVersion: stateVersion.peek() };
  }

  #findListedForfeit(command: Command): string | null {
    const encodedCommand = JSON.stringify(command);
    return this.#selection.legalActions.peek()?.forfeits
      .find((forfeit) => JSON.stringify(forfeit.command) === encodedCommand)?.description ?? null;
  }
}
