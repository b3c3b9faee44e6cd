/** How long a prepared command lasts: across a reload, and until its turn ends or it is replaced. */

import { effect } from "@preact/signals";
import type { Command, State } from "../protocol/messages.ts";
import { listEvents, type Step } from "../protocol/steps.ts";
import { createStoredSignal } from "../protocol/storage.ts";
import type { MatchStore } from "./match_store.ts";
import type { Selection } from "./selection.ts";

interface StoredCommand {
  command: Command | null;
  figureId: string | null;
  stateVersion: string;
}

/** Restore the selected figure and its command after a reload, if the game state is unchanged. */
export function persistPreparedCommand(match: MatchStore, selection: Selection): void {
  const { stateVersion } = match.replica;
  const storageKey = match.getStorageKey("prepared");
  const stored = createStoredSignal<StoredCommand | null>("sessionStorage", storageKey, null);
  if (stored.value?.stateVersion === stateVersion.value) {
    selection.selectFigure(stored.value.figureId);
    selection.pendingCommand.value = stored.value.command;
  }
  effect(() => {
    stored.value = {
      command: selection.pendingCommand.value,
      figureId: selection.figureId.value,
      stateVersion: stateVersion.value,
    };
  });
}

/**
 * Clear the prepared command when it expires.
 *
 * Any other change leaves it in place: if it has become illegal, its preview says why.
 */
export function watchCommandExpiry(match: MatchStore, selection: Selection): void {
  const { replica, stepLog, role } = match;
  let previousState = replica.state.peek();
  replica.state.subscribe((state) => {
    // A spectator's preview only shows odds, so it can outlast a turn.
    const isTurnOver = (match.isGm || !!match.ownSeat) && !isSameTurn(previousState, state);
    if (isTurnOver || hasLostFigure(previousState, state)) selection.clearCommand();
    previousState = state;
  });

  // Watch the log, not pushed steps, to include those that another tab played while this was offline.
  let preparedRev = replica.rev;
  selection.pendingCommand.subscribe(() => preparedRev = replica.rev);
  stepLog.steps.subscribe((steps) => {
    if (steps.some((step) => step.rev > preparedRev && isOwnAction(step, role))) {
      selection.clearCommand();
      preparedRev = replica.rev;
    }
  });
}

export function isSameTurn({ turn }: State, { turn: otherTurn }: State): boolean {
  return turn.round === otherTurn.round && turn.phase === otherTurn.phase &&
    turn.seat === otherTurn.seat;
}

/** A rewind can remove a figure that the command or its preview refers to. */
function hasLostFigure(previousState: State, state: State): boolean {
  return Object.keys(previousState.figures).some((figureId) => !(figureId in state.figures));
}

function isOwnAction(step: Step, role: string): boolean {
  return step.by === role && listEvents(step, "OrderGiven").length === 0;
}
