/** Buttons that end an activation, phase or round, and the Undo button. */

import { Button } from "../components/button.tsx";
import { useMatch, useUi } from "../store/context.ts";

export function TurnControls() {
  const match = useMatch(), ui = useUi();
  const { turn, pending } = ui.displayedState.value;
  const { actions = [], labels = [], able = [], can_undo: canUndo } =
    ui.selection.legalActions.value ?? {};
  const turnActions = [
    ...ui.selection.listedActions.value.filter(({ command }) =>
      command.type === "EndActivation" && able.includes(ui.selection.figureId.value ?? "")
    ),
    ...actions.map((command, index) => ({ command, label: labels[index] })).filter(({ command }) =>
      !("figure" in command) && turn.phase !== "setup"
    ),
  ];
  // The legal actions omit `PassPhase` and `EndRound`: they list only a player's game moves.
  if (
    ui.seat && turn.seat === ui.seat && !pending && ui.actionableFigureIds.value.length
  ) {
    turnActions.push({ command: { type: "PassPhase" }, label: "Pass the phase" });
  }
  if (match.isGm && !ui.seat && turn.phase === "open") {
    turnActions.push({ command: { type: "EndRound" }, label: "End the round" });
  }
  return (
    <div class="row submit-bar">
      {/* If Undo disappeared after another player's step, the next button would take its position. */}
      {match.ownSeat && (canUndo || turnActions.length > 0) && (
        <Button
          icon="undo"
          isDisabled={!canUndo || !ui.canSendCommand.value}
          onClick={() => ui.sendUndo()}
        >
          Undo
        </Button>
      )}
      {turnActions.map(({ command, label }) => (
        <Button
          key={label}
          variant={command.type === "PassPhase" ? "link" : undefined}
          isDisabled={!ui.canSendCommand.value ||
            ("figure" in command && ui.selection.isLoadingFigure.value)}
          onClick={() => ui.confirmation.submitCommand(command, label)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
