/** The action panel: the user's available actions and the selected figure's card. */

import { useEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { FigureIcon } from "../crews/figure_badge.tsx";
import { FigureHeading, FigureSheet } from "../crews/figure_card.tsx";
import { listEvents } from "../protocol/steps.ts";
import { useUi } from "../store/context.ts";
import { ActionList } from "./action_list.tsx";
import { ActionsStatus } from "./actions_status.tsx";
import { CommandPreview } from "./command_preview.tsx";
import { MatchResult } from "./match_result.tsx";
import { Objective } from "./objective.tsx";
import { PendingChoice } from "./pending_choice.tsx";
import { RoundVoteStatus } from "./round_vote.tsx";
import { SeatSetup } from "./seat_setup.tsx";
import { StandingOrder } from "./standing_order.tsx";
import { TurnControls } from "./turn_controls.tsx";

export function ActionPanel() {
  const ui = useUi(), { selection } = ui;
  const state = ui.drawnState.value, isLive = ui.timeline.isLive.value;
  const step = ui.timeline.currentStep.value;
  const lastActorId = step && !state.result ? listEvents(step, "ActionTaken")[0]?.figure : null;
  const figure = state.figures[selection.figureId.value ?? state.turn.active ?? lastActorId ?? ""];
  const setupSeat = isLive && state.turn.phase === "setup" && ui.seat;
  const pendingCommand = isLive ? selection.pendingCommand.value : null;
  const canFigureAct = figure && ui.actionableFigureIds.value.includes(figure.id);
  const isPlayingBack = ui.isDrawingEarlierTurn.value;
  const canChoose = !pendingCommand && !isPlayingBack;
  const panelRef = useFocusRetention(
    `${figure?.id} ${canChoose} ${!!setupSeat} ${ui.canSendCommand.value}`,
  );

  return (
    <div ref={panelRef} class="action-panel stack" tabIndex={-1}>
      {state.result && <MatchResult result={state.result} />}
      {isLive && <ActionsStatus />}
      {setupSeat ? <SeatSetup seat={setupSeat} /> : (
        <>
          {!pendingCommand && <RoundVoteStatus />}
          {canChoose && state.table && <ActionableFigures />}
          {figure && <FigureHeading figure={figure} />}
          {canChoose && <PendingChoice />}
          {pendingCommand && <CommandPreview command={pendingCommand} />}
          {canChoose && canFigureAct && <ActionList />}
          {canChoose && isLive && <TurnControls />}
          {isPlayingBack && ui.actionableFigureIds.value.length > 0 && (
            <Button onClick={() => ui.animations.skipQueuedAnimations()}>Skip to your turn</Button>
          )}
          {!pendingCommand && figure && <FigureSheet figure={figure} />}
          {!pendingCommand && isLive && figure && <StandingOrder figure={figure} />}
          {!figure && !state.result && <p class="hint">Pick any figure to see its card.</p>}
          {!pendingCommand && state.mission && <Objective />}
        </>
      )}
    </div>
  );
}

/** Return a ref to a panel that takes focus if a `contentKey` change unmounts its focused child. */
function useFocusRetention(contentKey: string) {
  const panelRef = useRef<HTMLDivElement>(null);
  const hadFocus = useRef(false);
  if (document.activeElement !== document.body) {
    hadFocus.current = panelRef.current?.contains(document.activeElement) ?? false;
  }
  useEffect(() => {
    if (hadFocus.current && document.activeElement === document.body) {
      panelRef.current?.focus({ preventScroll: true });
    }
  }, [contentKey]);
  return panelRef;
}

function ActionableFigures() {
  const { actionableFigureIds, selection, displayedState } = useUi();
  const unselectedIds = actionableFigureIds.value.filter((id) => id !== selection.figureId.value);
  if (unselectedIds.length === 0) return null;
  return (
    <div class="figure-picker" role="group" aria-label="Figures that can act">
      {actionableFigureIds.value.map((id) => displayedState.value.figures[id]).map((figure) => (
        <Button
          key={figure.id}
          isPressed={figure.id === selection.figureId.value}
          onClick={() => selection.selectFigure(figure.id)}
        >
          <FigureIcon figure={figure} /> {figure.profile.name}
        </Button>
      ))}
    </div>
  );
}
