/** The query for what a seat can do: one request for each position and selected figure. */

import { computed, effect, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { isPageVisible } from "../components/page_visibility.ts";
import type { Actions, GetActions, MenuOptions } from "../protocol/messages.ts";
import { Query, type QueryFailure } from "../protocol/query.ts";
import { createStoredSignal } from "../protocol/storage.ts";
import type { MatchStore } from "./match_store.ts";

type ActionsRequest = Omit<GetActions, "id"> & { menu: MenuOptions };

export type Menu = Omit<Actions, "type" | "id" | "epoch" | "seq">;

const EMPTY_MENU: Menu = {
  actions: [],
  labels: [],
  chances: [],
  forfeits: [],
  able: [],
  can_move: [],
  can_power_move: [],
  can_undo: false,
  figure: null,
  reach: null,
};

export class ActionMenu {
  /** Whether suggested moves are listed. It persists, so a player who uses them opens them once. */
  readonly shouldListMoves: Signal<boolean> = createStoredSignal(
    "localStorage",
    "skirmish.suggested-moves",
    false,
  );
  /** The player's override of whether to use a power's free move. Null selects the default. */
  readonly freeMovePreference = signal<boolean | null>(null);
  /** Null without a seat. It may be for an earlier position, or for another figure. */
  readonly content: ReadonlySignal<Menu | null>;
  /** Whether `content` is for the replica's current epoch and seq. */
  readonly isCurrent: ReadonlySignal<boolean>;
  /** Whether `content` was requested with suggested moves. */
  readonly hasMoves: ReadonlySignal<boolean>;
  /** Whether the server has refused the request, and is being asked again. */
  readonly isRetrying: ReadonlySignal<boolean>;
  readonly failure: ReadonlySignal<QueryFailure | null>;

  constructor(
    match: MatchStore,
    seat: ReadonlySignal<string | null>,
    figureId: ReadonlySignal<string | null>,
  ) {
    const { connection, replica } = match;
    const query = new Query((request: ActionsRequest) =>
      connection.sendRequest(request, "Actions")
    );
    const isWaiting = computed(() => seat.value !== null && isSeatWaiting(match, seat.value));
    const response = computed(() => query.result.value?.response ?? null);
    this.content = computed(() => isWaiting.value ? EMPTY_MENU : response.value);
    this.isCurrent = computed(() =>
      seat.value === null || isWaiting.value ||
      `${response.value?.epoch}:${response.value?.seq}` === replica.stateVersion.value
    );
    this.hasMoves = computed(() => !!query.result.value?.request.menu.moves);
    this.isRetrying = query.isRetrying;
    this.failure = computed(() => query.result.value?.refusal ? query.result.value : null);

    const contextKey = computed(() =>
      JSON.stringify([seat.value, replica.stateVersion.value, replica.room.value.paused])
    );
    let latest: { contextKey: string; request: ActionsRequest } | null = null;
    effect(() => {
      if (seat.value === null || isWaiting.value) return query.setRequest(latest = null);
      if (!isPageVisible.value) return;
      const menu: MenuOptions = {
        figure: figureId.value ?? undefined,
        moves: this.shouldListMoves.value || undefined,
        with_power: this.freeMovePreference.value ?? undefined,
      };
      // The server lists another figure if the selected one cannot act, so await its choice.
      const result = query.result.value;
      const needsRequest = contextKey.value !== latest?.contextKey ||
        (result?.request === latest.request && !!result.response &&
          !satisfiesOptions(result.request.menu, result.response, menu));
      if (!needsRequest) return;
      latest = {
        contextKey: contextKey.value,
        request: { type: "GetActions", seat: seat.value, menu },
      };
      query.setRequest(latest.request);
    });
  }
}

/**
 * Return whether the menu of `seat` is known to be empty: the state names another seat to act, and
 * the latest step is another's too, so there is nothing to undo.
 */
function isSeatWaiting({ replica, stepLog }: MatchStore, seat: string): boolean {
  const { turn, pending, figures } = replica.state.value, latestStep = stepLog.steps.value.at(-1);
  const actingSeat = pending ? figures[pending.figure].seat : turn.seat;
  return actingSeat !== null && actingSeat !== seat && latestStep?.seq === replica.seq.value &&
    latestStep.by !== seat;
}

/** Return whether `response`, to a request with `sentOptions`, has all that `options` asks for. */
function satisfiesOptions(
  sentOptions: MenuOptions,
  response: Actions,
  options: MenuOptions,
): boolean {
  if (!response.able.includes(options.figure ?? "")) return true;
  return response.figure === options.figure && sentOptions.with_power === options.with_power &&
    (!!sentOptions.moves || !options.moves);
}
