/** Groups the server's legal actions by kind and removes near-duplicates. */

import { type Command, INCH } from "../protocol/messages.ts";
import { clearAreaTargets, getAimPoint } from "../store/command_targets.ts";
import type { LabeledCommand } from "../store/selection.ts";
import { measureDistance } from "../table/geometry.ts";
import { capitalizeText, splitIdentifier } from "../text/format.ts";

/** Moves with the same reason whose destinations are closer than this are listed as one. */
const DUPLICATE_MOVE_DISTANCE = 2 * INCH;

export function getGroupName(command: Command): string {
  if ("power" in command) return command.power;
  if (command.type === "Throw") return command.smoke ? "Smoke" : "Grenade";
  if (command.type === "UseDoor") return "Doors";
  return capitalizeText(splitIdentifier(command.type));
}

/** Return `actions` keyed by group name, without near-duplicates. */
export function groupActions(actions: LabeledCommand[]): Map<string, LabeledCommand[]> {
  const groups = new Map<string, LabeledCommand[]>();
  for (const { command, ...details } of actions) {
    const action = { ...details, command: clearAreaTargets(command) },
      groupName = getGroupName(command);
    if (command.type === "EndActivation") continue; // `TurnControls` renders it.
    if (command.type === "Shoot" && command.second) continue; // `SecondShotSelect` offers it.
    const group = groups.get(groupName) ?? [];
    const supersededIndex = group.findIndex((otherAction) =>
      isMoreSpecificMove(action, otherAction)
    );
    if (supersededIndex >= 0) group[supersededIndex] = action;
    else if (!group.some((otherAction) => isDuplicateAction(action, otherAction))) {
      groups.set(groupName, [...group, action]);
    }
  }
  // The listed aim points are only suggestions: if any throw is legal, offer grenade and smoke.
  const throwCommand = actions.map(({ command }) => command).find((command) =>
    command.type === "Throw"
  );
  if (!throwCommand) return groups;
  for (const isSmoke of [false, true]) {
    const command: Command = { type: "Throw", figure: throwCommand.figure, smoke: isSmoke };
    const groupName = getGroupName(command);
    if (!groups.has(groupName)) groups.set(groupName, [{ command, label: groupName }]);
  }
  return groups;
}

/** Return whether `action` is a move whose label is that of `otherAction` plus a reason. */
function isMoreSpecificMove(action: LabeledCommand, otherAction: LabeledCommand): boolean {
  return action.command.type === "Move" && action.label.startsWith(`${otherAction.label},`);
}

function isDuplicateAction(action: LabeledCommand, otherAction: LabeledCommand): boolean {
  const { command } = action, otherCommand = otherAction.command;
  if (getAimPoint(command)) return action.label === otherAction.label;
  if (command.type !== "Move" || otherCommand.type !== "Move") return false;
  const hasNoNewReason = ["", getMoveReason(otherAction)].includes(getMoveReason(action));
  return action.label === otherAction.label ||
    (hasNoNewReason && measureDistance(command.to, otherCommand.to) < DUPLICATE_MOVE_DISTANCE);
}

/** Return the part of a move's `label` that follows its distance and direction. */
function getMoveReason({ label }: LabeledCommand): string {
  return label.replace(/^Move [^,]*/, "");
}
