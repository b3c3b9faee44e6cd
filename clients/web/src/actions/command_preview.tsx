/** The preview of the pending command: its forecast or refusal, and the confirm button. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { QueryError } from "../components/query_error.tsx";
import { FigureHeading, FigureSheet } from "../crews/figure_card.tsx";
import type { Command, Figure, Preview } from "../protocol/messages.ts";
import { findObjectPoint, getTargetId } from "../store/command_targets.ts";
import { useMatch, useUi } from "../store/context.ts";
import type { LabeledCommand } from "../store/selection.ts";
import { formatInches } from "../text/format.ts";
import { getGroupName, groupActions } from "./action_groups.ts";
import { AreaTargetList } from "./area_targets.tsx";
import { CommandLinks } from "./command_links.tsx";
import { CommandOptions, OptionsLink } from "./command_options.tsx";
import { AttackBreakdown, AttackOdds, RollOdds } from "./forecast.tsx";
import { PowerUseSelect } from "./powers.tsx";
import { StandingOrder } from "./standing_order.tsx";

export function CommandPreview({ command }: { command: Command }) {
  const ui = useUi(), { selection } = ui;
  const { figures } = ui.displayedState.value;
  const preview = selection.preview.value;
  const target = figures[getTargetId(command) ?? ""];
  const actor = "figure" in command ? figures[command.figure] : undefined;
  const submitBarRef = useRef<HTMLDivElement>(null);

  useEffect(() => {
    // The button that opened the preview is unmounted, so move focus to the first submit button.
    if (document.activeElement === document.body) {
      submitBarRef.current?.querySelector("button")?.focus({ preventScroll: true });
    }
  }, []);

  const rollsDice = preview?.attack || preview?.roll || preview?.caught.length;
  const isOffline = ui.match.connection.status.value !== "connected";
  const previewFailure = selection.previewFailure.value;
  const confirmLabel = rollsDice ? "Roll" : command.type === "Move" ? "Move" : "Confirm";
  return (
    <section
      class="command-preview stack"
      aria-label="Preview"
      aria-busy={!selection.isPreviewCurrent.value}
    >
      <header class="row justify-between">
        <div aria-live="polite">
          <h3>{preview?.label ?? (isOffline ? getGroupName(command) : "…")}</h3>
          {preview && <p class="hint">{listPreviewDetails(preview, actor).join(" · ")}</p>}
        </div>{" "}
        <AlternativeActions command={command} />
      </header>
      {isOffline && !preview && (
        <p class="hint" role="status">The preview will follow when the connection is back.</p>
      )}
      {previewFailure && <QueryError failure={previewFailure} />}
      {preview?.objection && <PreviewRefusal {...preview.objection} />}
      {preview?.about && <p>{preview.about}</p>}
      {selection.isAiming.value && <p class="hint">Pick a point on the table to aim there.</p>}
      {command.type === "UsePower" && <PowerUseSelect command={command} />}
      {preview?.attack && preview.roll && <p class="hint">If the power works:</p>}
      {preview?.attack && (
        <PreviewOdds>
          <AttackOdds forecast={preview.attack} />
        </PreviewOdds>
      )}
      {preview && preview.caught.length > 0 && (
        <PreviewOdds>
          <AreaTargetList targets={preview.caught} />
        </PreviewOdds>
      )}
      {preview?.roll && <RollOdds forecast={preview.roll} />}
      {preview?.resist && <RollOdds forecast={preview.resist} isResistanceRoll />}
      <CommandOptions key={`${getGroupName(command)} ${getTargetId(command)}`} command={command} />
      {preview?.attack && (
        <PreviewOdds>
          <AttackBreakdown forecast={preview.attack} />
        </PreviewOdds>
      )}
      <div ref={submitBarRef} class="row submit-bar">
        {ui.seat && (
          <Button
            variant="primary"
            isDisabled={!ui.canConfirmCommand.value}
            onClick={() => ui.confirmPendingCommand()}
          >
            {ui.isPreviewQueued.value ? "Not sent yet" : confirmLabel}
          </Button>
        )}
        <Button onClick={() => ui.cancelCommand()}>
          Back
        </Button>
        <OptionsLink />
      </div>
      {target && target.id !== selection.figureId.value && (
        <>
          <FigureHeading figure={target} />
          <FigureSheet figure={target} />
          <StandingOrder figure={target} />
        </>
      )}
    </section>
  );
}

/** Replaces odds that depend on the modifiers with a hint, while a modifier is invalid. */
function PreviewOdds({ children }: { children: ComponentChildren }) {
  const isHidden = !useUi().selection.commandFields.isValid.value;
  return (
    <div class="preview-odds" data-hidden={isHidden}>
      <div class="stack">{children}</div>
      {isHidden && <p class="hint">Correct the modifier to see the odds.</p>}
    </div>
  );
}

/** Shows `not_a_player` as a hint, not an error: a user without a seat may look up the odds. */
function PreviewRefusal({ code, message }: NonNullable<Preview["objection"]>) {
  const { isGm } = useMatch();
  if (code !== "not_a_player") return <p class="error-message" role="status">{message}</p>;
  return (
    <p class="hint">
      {isGm
        ? "To play it, act for the seat from the GM tab."
        : "You are watching, so nothing will be rolled."}
    </p>
  );
}

function listPreviewDetails(
  { path, allowance, range, sight, attack }: Preview,
  actor?: Figure,
): string[] {
  return [
    actor && `By ${actor.profile.name}`,
    path && `Costs ${formatInches(path.cost)} of ${formatInches(allowance ?? 0)}`,
    range !== null && `Range ${formatInches(range)}`,
    sight?.clear && (sight.cover === "none" ? "no cover" : `${sight.cover} cover`),
    attack?.weapon,
  ].filter((detail) => typeof detail === "string");
}

/** Links to the selected figure's other actions on the target of `command`. */
function AlternativeActions({ command }: { command: Command }) {
  const { selection, displayedState } = useUi();
  const targetId = getTargetId(command);
  if (targetId === null || targetId === selection.figureId.value) return null;
  const alternatives: LabeledCommand[] = [...groupActions(selection.listActionsForTarget(targetId))]
    .filter(([groupName]) => groupName !== getGroupName(command))
    .map(([groupName, [action]]) =>
      "power" in action.command ? { ...action, label: groupName } : action
    );
  const targetPoint = findObjectPoint(displayedState.value, targetId),
    moveCommand = targetPoint && selection.buildMoveCommand(targetPoint);
  if (moveCommand) {
    alternatives.push({ command: moveCommand, label: "Move towards" });
  }
  if (alternatives.length === 0) return null;
  return (
    <div class="row alternative-actions">
      <span class="hint">or</span>
      <CommandLinks commands={alternatives} />
    </div>
  );
}
