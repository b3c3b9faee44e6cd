/** Derives the paths and points of an action's animation from its events. */

import type { Point } from "../protocol/messages.ts";
import type { ActionAnimation } from "../store/animations.ts";

export interface AttackAnimation {
  targetId: string;
  attackerPoint: Point;
  targetPoint: Point;
  /** The attack came from a template, so no tracer is drawn for it. */
  isAreaAttack: boolean;
  isMiss: boolean;
}

export interface AnimationPositions {
  /** Each figure's full path, including forced movement. */
  paths: Record<string, Point[]>;
  /** Each figure's last point on the table. */
  figurePositions: Record<string, Point | null>;
  attacks: AttackAnimation[];
  grenadePaths: Point[][];
  templateOutlines: Point[][];
}

/** `FigureToken` animates whenever `path` is a new array, so array identity must be stable. */
const positionsCache = new WeakMap<ActionAnimation, AnimationPositions>();

export function getAnimationPositions(animation: ActionAnimation): AnimationPositions {
  if (!positionsCache.has(animation)) {
    positionsCache.set(animation, computeAnimationPositions(animation));
  }
  return positionsCache.get(animation)!;
}

function computeAnimationPositions(
  { action, previousState }: ActionAnimation,
): AnimationPositions {
  const figurePositions = Object.fromEntries(
    Object.values(previousState.figures).map(({ id, at }) => [id, at]),
  );
  const positions: AnimationPositions = {
    paths: {},
    figurePositions,
    attacks: [],
    grenadePaths: [],
    templateOutlines: [],
  };
  const { paths, attacks, grenadePaths, templateOutlines } = positions;
  let templateOwnerId: string | null = null;

  function extendPath(figureId: string, waypoints: Point[]): void {
    const startPoint = figurePositions[figureId];
    paths[figureId] = [...paths[figureId] ?? (startPoint ? [startPoint] : []), ...waypoints];
    figurePositions[figureId] = waypoints[waypoints.length - 1];
  }

  for (const event of action.events) {
    switch (event.type) {
      case "FigureMoved":
        extendPath(event.figure, event.path.slice(-Math.max(1, event.path.length - 1)));
        break;
      case "FigureShifted":
        extendPath(event.figure, [event.to]);
        break;
      case "FigurePlaced":
        figurePositions[event.figure] = event.at;
        break;
      case "GrenadeThrown": {
        const throwerPoint = figurePositions[event.figure];
        if (throwerPoint && event.at) grenadePaths.push([throwerPoint, event.at]);
        break;
      }
      case "TemplateLaid":
        templateOutlines.push(event.outline);
        templateOwnerId = event.figure;
        break;
      case "AttackDeclared": {
        const { attacker, target } = event;
        const attackerPoint = figurePositions[attacker], targetPoint = figurePositions[target];
        if (attackerPoint && targetPoint) {
          attacks.push({
            targetId: target,
            attackerPoint,
            targetPoint,
            isAreaAttack: attacker === templateOwnerId,
            isMiss: false,
          });
        }
        break;
      }
      case "AttackResolved":
        if (attacks.length) attacks[attacks.length - 1].isMiss = event.winner === "nobody";
    }
  }
  return positions;
}
