/** The selected figure's legal actions. The server labels them, so a new command needs no code. */

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/fields.tsx";
import { Icon } from "../components/icon.tsx";
import type { Command } from "../protocol/messages.ts";
import { getTargetId, isAreaCommand } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import type { LabeledCommand } from "../store/selection.ts";
import { needsTargetList } from "../store/targeting.ts";
import { formatPercent } from "../text/format.ts";
import { groupActions } from "./action_groups.ts";
import { PowerButtons, PowersLink } from "./powers.tsx";

/** A group with more targeted actions than this is collapsed. */
const MAX_UNCOLLAPSED_ACTIONS = 2;

export function ActionList() {
  const { selection, displayedState, match } = useUi();
  const isLoading = selection.isLoadingActions.value;
  if (isLoading && match.connection.status.value !== "connected") {
    return <p class="hint" role="status">Its orders will follow when the connection is back.</p>;
  }
  const groups = groupActions(
    selection.listedActions.value.filter(({ command }) => command.type !== "UsePower"),
  );
  const moves = groups.get("Move") ?? [];
  groups.delete("Move");
  const hints = [
    selection.canMove.value && "the lit ground to move",
    !displayedState.value.pending && "an enemy to aim",
  ].filter(Boolean);
  return (
    // Keep the previous list, dimmed and without odds, so that the panel does not jump.
    <div
      class="action-list"
      role="group"
      aria-label="Actions"
      aria-busy={isLoading}
      inert={selection.isLoadingFigure.value}
    >
      <div class="action-list-header">
        {hints.length > 0 && <p class="hint">Pick {hints.join(", or ")}.</p>}
        <PowersLink />
      </div>
      {[...groups].map(([groupName, actions]) => (
        <ActionGroup
          key={`${selection.legalActions.value?.figure} ${groupName}`}
          groupName={groupName}
          actions={actions}
        />
      ))}
      {selection.canMove.value && <SuggestedMoves moves={moves} />}
      <PowerButtons />
      {selection.canWalk.value && selection.hasFreeMove.value && (
        <Checkbox
          label="Use the free move that goes with a power"
          value={selection.shouldUseFreeMove.value}
          onChange={(isChecked) => selection.menu.freeMovePreference.value = isChecked}
        />
      )}
    </div>
  );
}

function ActionGroup({ groupName, actions }: { groupName: string; actions: LabeledCommand[] }) {
  const ui = useUi(), [{ command }] = actions;
  if (command.type !== "Catch" && isAreaCommand(command)) {
    const listHint = needsTargetList(ui, command) ? "name who is caught" : undefined;
    const hint = ui.displayedState.value.table ? "pick a point" : listHint;
    return <ActionButton command={command} label={groupName} hint={hint} />;
  }
  if (actions.length > MAX_UNCOLLAPSED_ACTIONS && getTargetId(command)) {
    return <TargetGroup groupName={groupName} actions={actions} />;
  }
  return <>{actions.map((action, index) => <ActionButton key={index} {...action} />)}</>;
}

function TargetGroup({ groupName, actions }: { groupName: string; actions: LabeledCommand[] }) {
  const isExpanded = useSignal(false);
  return (
    <CollapsibleGroup label={groupName} hint={`${actions.length} targets`} isExpanded={isExpanded}>
      {actions.map((action, index) => <ActionButton key={index} {...action} />)}
    </CollapsibleGroup>
  );
}

/** The server searches for these moves only while the group is expanded. */
function SuggestedMoves({ moves }: { moves: LabeledCommand[] }) {
  const { selection: { menu, figureId }, displayedState } = useUi();
  const isCarrier = !!displayedState.value.figures[figureId.value ?? ""]?.loot;
  return (
    <CollapsibleGroup
      label="Suggested moves"
      hint={isCarrier ? "with the way off the table" : ""}
      isExpanded={menu.shouldListMoves}
    >
      {moves.map((move, index) => (
        <ActionButton key={`${menu.content.value?.figure} ${index}`} {...move} />
      ))}
      {!menu.hasMoves.value && <p class="hint" role="status">Waiting for the server…</p>}
      {menu.hasMoves.value && moves.length === 0 && <p class="hint">None from here.</p>}
    </CollapsibleGroup>
  );
}

interface CollapsibleGroupProps {
  label: string;
  hint: string;
  isExpanded: Signal<boolean>;
  children: ComponentChildren;
}

function CollapsibleGroup({ label, hint, isExpanded, children }: CollapsibleGroupProps) {
  return (
    <div class="action-group">
      <button
        type="button"
        class="button action-button"
        aria-expanded={isExpanded.value}
        onClick={() => isExpanded.value = !isExpanded.value}
      >
        <span>{label}</span>
        {hint && <small>{hint}</small>}
        <Icon name={isExpanded.value ? "up" : "down"} />
      </button>
      {isExpanded.value && children}
    </div>
  );
}

/** Return whether `command` has a target, a destination or options, and so needs confirmation. */
function needsPreview(command: Command): boolean {
  if (command.type === "FollowUp") return command.choice !== "stay";
  return getTargetId(command) !== null || isAreaCommand(command) ||
    ["to", "at", "soldiers"].some((field) => field in command);
}

function ActionButton({ command, label, chance, hint }: LabeledCommand & { hint?: string }) {
  const ui = useUi(), { selection } = ui;
  if (!needsPreview(command)) {
    return (
      <Button
        isDisabled={!ui.canSendCommand.value}
        onClick={() => ui.confirmation.submitCommand(command, label)}
      >
        {label}
      </Button>
    );
  }
  const hasChance = typeof chance === "number" && !selection.isLoadingActions.value;
  return (
    <button
      type="button"
      class="button action-button"
      data-command={command.type}
      onClick={() => selection.pendingCommand.value = command}
      onPointerEnter={({ pointerType }) => {
        // A touch enters and leaves before its click, which would request the preview twice.
        if (pointerType !== "touch") selection.hoveredCommand.value = command;
      }}
      onPointerLeave={() => selection.hoveredCommand.value = null}
    >
      <span>{label}</span>
      {hint ? <small>{hint}</small> : hasChance && <b>{formatPercent(chance)}</b>}
      <Icon name="forward" />
    </button>
  );
}
