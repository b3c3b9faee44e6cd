/** The deployment zone, loot and figure layers of the displayed state. */

import type { Figure, Zone } from "../protocol/messages.ts";
import { getTargetId } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import { isSameSide } from "../store/sides.ts";
import { getAnimationPositions } from "./animation_positions.ts";
import { formatPolylinePath } from "./geometry.ts";
import { LootMarker } from "./loot_marker.tsx";
import { FigureToken, TOKEN_SCALE } from "./token.tsx";

export function DeploymentZones() {
  const { crews, turn } = useUi().displayedState.value;
  return (
    <g class="deployment-zones" data-open={turn.phase === "setup"}>
      {Object.entries(crews).map(([seat, { zone }]) =>
        zone && <ZoneRectangle key={seat} seat={seat} zone={zone} />
      )}
    </g>
  );
}

export function ZoneRectangle(
  { seat, zone: { west, north, east, south } }: { seat: string; zone: Zone },
) {
  return <rect data-side={seat} x={west} y={north} width={east - west} height={south - north} />;
}

export function LootTokens() {
  const { loot } = useUi().drawnState.value;
  return (
    <g>
      {Object.entries(loot).map(([id, { at, kind, locked }]) =>
        at && (
          <g key={id} role="img" transform={`translate(${at}) ${TOKEN_SCALE}`}>
            <title>{`${locked ? "Locked" : "Unlocked"} ${kind} loot`}</title>
            <circle class="loot-glow" r="19" />
            <LootMarker kind={kind} locked={locked} />
          </g>
        )
      )}
    </g>
  );
}

export function FigureTokens() {
  const ui = useUi(), { selection } = ui;
  const state = ui.drawnState.value, actionableIds = ui.actionableFigureIds.value;
  const hasCurrentTargets = actionableIds.length > 0 && !selection.isLoadingActions.value &&
    !ui.isDrawingEarlierTurn.value;
  const targetIds = hasCurrentTargets
    ? selection.figureActions.value.map(({ command }) => getTargetId(command))
    : [];
  const animationPaths = ui.animations.activeAnimations.value.map((animation) =>
    getAnimationPositions(animation).paths
  );

  function getRingStyle({ id, seat }: Figure) {
    if (id === selection.figureId.value) return "selected";
    if (actionableIds.includes(id)) return "actionable";
    if (!isSameSide(state, ui.seat, seat) && targetIds.includes(id)) return "target";
    return id === state.turn.active ? "active" : undefined;
  }

  // Draw standing figures above the others, and the selected figure and its name on top.
  const getZIndex = ({ id, status }: Figure) =>
    id === selection.figureId.value ? 2 : Number(status === "standing");
  const figures = Object.values(state.figures).sort((a, b) => getZIndex(a) - getZIndex(b));
  const meleeLinkPaths = figures.flatMap(({ at, foes }) =>
    foes.map((enemyId) => state.figures[enemyId].at).map((enemyPoint) =>
      at && enemyPoint ? formatPolylinePath([at, enemyPoint]) : ""
    )
  );
  return (
    <g>
      <path class="melee-link" d={meleeLinkPaths.join("")} />
      {figures.map((figure) =>
        figure.at && (
          <FigureToken
            key={figure.id}
            state={state}
            figure={figure}
            point={figure.at}
            conditions={ui.listConditions(figure)}
            ring={getRingStyle(figure)}
            path={animationPaths.findLast((paths) => figure.id in paths)?.[figure.id]}
          />
        )
      )}
    </g>
  );
}
