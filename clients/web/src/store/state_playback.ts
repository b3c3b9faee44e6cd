/** Reconstructs the state as it stood partway through a step, for playing its actions in order. */

import {
  CREATURES,
  type Figure,
  type GameEvent,
  type Loot,
  type State,
} from "../protocol/messages.ts";

type Figures = Record<string, Figure>;

/** The events of an action that has not been played yet, and the state before it. */
interface UnplayedAction {
  action: { events: GameEvent[] };
  previousState: State;
}

/** Return `state` with the drawn parts that `events` record: figures, loot, features and turn. */
export function advanceState(state: State, events: GameEvent[]): State {
  return events.reduce(
    (nextState, event) => ({ ...nextState, ...getStateChanges(nextState, event) }),
    { ...state, pending: null, figures: advanceFigures(state.figures, events) } as State,
  );
}

/** Return the current `state` as it stood before `unplayedActions`. */
export function revertState(state: State, unplayedActions: UnplayedAction[]): State {
  if (unplayedActions.length === 0) return state;
  const figures = revertFigures(state.figures, unplayedActions);
  return { ...unplayedActions[0].previousState, figures };
}

/** Return `figures` with the points, Health and statuses that `events` record. */
function advanceFigures(figures: Figures, events: GameEvent[]): Figures {
  const nextFigures = { ...figures };
  for (const event of events) {
    const changes = getFigureChanges(event), [id] = listAffectedIds(event);
    if (changes && id in nextFigures) nextFigures[id] = { ...nextFigures[id], ...changes };
  }
  return nextFigures;
}

/** Return `figures`, with each one as it stood before the first unplayed action that affects it. */
function revertFigures(figures: Figures, unplayedActions: UnplayedAction[]): Figures {
  const revertedFigures = { ...figures };
  for (const { action, previousState } of [...unplayedActions].reverse()) {
    for (const id of action.events.flatMap(listAffectedIds)) {
      const figure = figures[id], previousFigure = previousState.figures[id];
      if (!figure) continue;
      // A figure has no previous version before it arrives.
      if (!previousFigure) revertedFigures[id] = { ...figure, at: null };
      else {
        const at = previousFigure.status === figure.status || previousFigure.status === "standing"
          ? previousFigure.at
          : figure.at;
        revertedFigures[id] = { ...previousFigure, activated: figure.activated, at };
      }
    }
  }
  return revertedFigures;
}

function getStateChanges({ loot, features, turn, crews }: State, event: GameEvent): Partial<State> {
  const updateLoot = (id: string, changes: Partial<Loot>) => ({
    loot: { ...loot, [id]: { ...loot[id], ...changes } },
  });
  switch (event.type) {
    case "LootDropped":
      return updateLoot(event.loot, { at: event.at });
    case "LootMoved":
      return updateLoot(event.loot, { at: event.to });
    case "LootPickedUp":
    case "LootSecured":
      return updateLoot(event.loot, { at: null });
    case "LootUnlocked":
      return updateLoot(event.loot, { locked: false });
    case "FeaturePlaced":
      return { features: { ...features, [event.name]: event.feature } };
    case "FeatureRemoved": {
      const { [event.name]: _removedFeature, ...otherFeatures } = features;
      return { features: otherFeatures };
    }
    case "DoorUsed":
      return {
        features: { ...features, [event.door]: { ...features[event.door], open: event.open } },
      };
    case "CrewReady":
      return { crews: { ...crews, [event.seat]: { ...crews[event.seat], ready: true } } };
    case "RoundBegan":
      return { turn: { ...turn, round: event.round } };
    case "PhaseBegan": {
      const isCreaturesTurn = event.phase === "creature" && event.eligible.length > 0;
      return {
        turn: { ...turn, phase: event.phase, seat: isCreaturesTurn ? CREATURES : turn.seat },
      };
    }
    case "TurnBegan":
      return { turn: { ...turn, seat: event.seat } };
    default:
      return {};
  }
}

function getFigureChanges(event: GameEvent): Partial<Figure> | null {
  switch (event.type) {
    case "FigureMoved":
      return { at: event.path[event.path.length - 1] };
    case "FigureShifted":
      return { at: event.to };
    case "FigurePlaced":
      return { at: event.at };
    case "DamageApplied":
      return { health: event.health };
    case "StatusChanged":
      return { status: event.status };
    default:
      return null;
  }
}

function listAffectedIds(event: GameEvent): string[] {
  if (event.type === "Engaged") return [event.figure, event.enemy];
  return "figure" in event && event.figure ? [event.figure] : [];
}
