/**
 * Maps a tap or hover, on the table or in a crew list, to a command or a selection.
 *
 * A tap retargets the pending command or closes it, and never replaces it with another kind. The
 * exception is a move, which any tap on the ground opens.
 */

import { showToast } from "../components/toasts.tsx";
import type { Command, Figure, Point, Power, UsePower } from "../protocol/messages.ts";
import { clearAreaTargets, getTargetId, isAreaCommand, toggleItem } from "./command_targets.ts";
import { isSameSide } from "./sides.ts";
import type { UiStore } from "./ui_store.ts";

/** Return the default command against `target`, or null if a tap should only select it. */
export function suggestCommandForFigure(ui: UiStore, target: Figure): Command | null {
  const { selection, seat } = ui;
  const state = ui.displayedState.value;
  const actor = state.figures[selection.figureId.value ?? ""];
  const isInPlay = ui.timeline.isLive.value && state.turn.round > 0 && !state.result;
  if (!isInPlay || !actor || actor.id === target.id) return null;
  if (ui.actionableFigureIds.value.includes(target.id) || (seat && actor.seat !== seat)) {
    return null;
  }
  const [legalAction] = selection.listActionsForTarget(target.id);
  if (legalAction) return clearAreaTargets(legalAction.command);
  // Suggest the illegal shot anyway, so that its preview shows the player why it is refused.
  return isStandingEnemy(ui, actor.id, target)
    ? { type: "Shoot", figure: actor.id, target: target.id }
    : null;
}

/** Return the default command on the loot or door `targetId`, or else a move to `point`. */
export function suggestCommandForPoint(
  ui: UiStore,
  point: Point,
  targetId: string | null,
): Command | null {
  if (!ui.timeline.isLive.value) return null;
  return (targetId && ui.selection.listActionsForTarget(targetId)[0]?.command) ||
    ui.selection.buildMoveCommand(point);
}

export function handleFigureTap(ui: UiStore, target: Figure): void {
  // A figure that can act is only selected, which does not depend on the previous one's actions.
  if (ui.actionableFigureIds.value.includes(target.id)) applyFigureTap(ui, target);
  else ui.selection.runWithActions(() => applyFigureTap(ui, target));
}

/** Handle a tap on `point`, where there is no figure but may be the loot or feature `targetId`. */
export function handlePointTap(ui: UiStore, point: Point, targetId: string | null): void {
  ui.selection.runWithActions(() => applyPointTap(ui, point, targetId));
}

function applyFigureTap(ui: UiStore, target: Figure): void {
  const { selection } = ui;
  const pendingCommand = getPendingCommand(ui);
  const retargetedCommand = pendingCommand && retargetCommand(ui, pendingCommand, target);
  if (retargetedCommand) {
    selection.pendingCommand.value = carryOverModifiers(pendingCommand, retargetedCommand);
    return;
  }
  if (pendingCommand && getTargetId(pendingCommand) === target.id) {
    if (selection.preview.value?.objection) selection.selectFigure(target.id);
    return;
  }
  const command = suggestCommandForFigure(ui, target);
  if (command) openSuggestedCommand(ui, command);
  else selection.selectFigure(target.id);
}

function applyPointTap(ui: UiStore, point: Point, targetId: string | null): void {
  const { selection } = ui;
  const pendingCommand = getPendingCommand(ui);
  if (pendingCommand?.type === "UsePower" && targetId) {
    return void (selection.pendingCommand.value = { ...pendingCommand, target: targetId });
  }
  const command = suggestCommandForPoint(ui, point, targetId);
  if (command) openSuggestedCommand(ui, command);
  else if (pendingCommand) selection.clearCommand();
  else if (!ui.actionableFigureIds.value.length) selection.selectFigure(null);
}

/** Return the legal use of the pending power on `targetId`, or null if there is none. */
export function findRetargetedPower(ui: UiStore, targetId: string | null): UsePower | null {
  const pendingCommand = getPendingCommand(ui);
  if (
    pendingCommand?.type !== "UsePower" || targetId === null || pendingCommand.target === targetId
  ) return null;
  const powerCommands = ui.selection.figureActions.value.map(({ command }) => command)
    .filter((command) => command.type === "UsePower").filter(({ power }) =>
      power === pendingCommand.power
    );
  const commandsOnTarget = powerCommands.filter(({ target }) => target === targetId);
  // Prefer a use that keeps the current target and takes `targetId` as its second figure.
  return powerCommands.find(({ target, other }) =>
    target === pendingCommand.target && other === targetId
  ) ??
    commandsOnTarget.find(({ option }) => option === pendingCommand.option) ??
    commandsOnTarget[0] ?? null;
}

/** Return whether the player must list the figures that `command` catches, as in open play. */
export function needsTargetList(ui: UiStore, command: Command): boolean {
  if (ui.displayedState.value.table || !isAreaCommand(command)) return false;
  if (command.type === "Throw") return !command.smoke;
  // The `targets` of a single shot are the other figures in its target's melee.
  return command.type !== "UsePower" || findPower(ui, command)?.effect?.type !== "Strike";
}

function getPendingCommand({ selection, timeline }: UiStore): Command | null {
  return timeline.isLive.value ? selection.pendingCommand.value : null;
}

/** Open `command`, unless it would replace another kind of command: then only close that one. */
function openSuggestedCommand(ui: UiStore, command: Command): void {
  const pendingCommand = getPendingCommand(ui);
  if (!pendingCommand || pendingCommand.type === "Move" || pendingCommand.type === command.type) {
    ui.selection.pendingCommand.value = command;
  } else ui.selection.clearCommand();
}

/** Return `command` aimed at `target`, even if illegally, or null if it cannot take `target`. */
function retargetCommand(ui: UiStore, command: Command, target: Figure): Command | null {
  if (isAreaCommand(command) && needsTargetList(ui, command)) {
    return { ...command, targets: toggleItem(command.targets ?? [], target.id) };
  }
  if (command.type === "UsePower") return retargetPower(ui, command, target);
  if (!("target" in command)) return target.at && ui.selection.buildAimedCommand(target.at);
  if (command.target === target.id) return null;
  if (command.type === "Treat" || command.type === "UseMedicKit") {
    return { ...command, target: target.id };
  }
  if (!isStandingEnemy(ui, command.figure, target)) return null;
  // An attack's other options describe its previous target, so they are dropped.
  const attack = { type: command.type, figure: command.figure, target: target.id };
  return command.type === "Shoot" ? { ...attack, type: "Shoot", weapon: command.weapon } : attack;
}

/** Give `command` the attacker's modifiers of `previousCommand`, and say if any others are reset. */
function carryOverModifiers(previousCommand: Command, command: Command): Command {
  const situation = "situation" in previousCommand && previousCommand.situation;
  if (!situation || ("situation" in command && command.situation)) return command;
  const { moved, cleared_jam, attack, cover = "none", ...otherModifiers } = situation;
  if (cover !== "none" || Object.values(otherModifiers).some(Boolean)) {
    showToast("The previous target's cover and modifiers were cleared.");
  }
  return { ...command, situation: { moved, cleared_jam, attack } } as Command;
}

function retargetPower(ui: UiStore, command: UsePower, target: Figure): UsePower {
  const legalUse = findRetargetedPower(ui, target.id);
  if (legalUse) return legalUse;
  if (findPower(ui, command)?.targets?.includes("point")) return { ...command, at: target.at };
  const state = ui.displayedState.value, secondFigure = state.figures[command.other ?? ""];
  const isSecondFigure = secondFigure && command.target !== target.id &&
    isSameSide(state, secondFigure.seat, target.seat);
  return { ...command, [isSecondFigure ? "other" : "target"]: target.id };
}

function findPower({ displayedState }: UiStore, command: UsePower): Power | undefined {
  const { powers } = displayedState.value.figures[command.figure].profile;
  return powers.find(({ name }) => name === command.power);
}

function isStandingEnemy({ displayedState }: UiStore, actorId: string, target: Figure): boolean {
  const state = displayedState.value;
  return target.status === "standing" &&
    !isSameSide(state, state.figures[actorId].seat, target.seat);
}
