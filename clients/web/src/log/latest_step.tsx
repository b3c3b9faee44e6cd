/** An overlay on the table that describes the latest action, for users not watching the log. */

import { DiceRolls } from "../disputes/dice.tsx";
import type { Noted } from "../protocol/messages.ts";
import { joinLines, type StepAction } from "../protocol/step_actions.ts";
import { useMatch, useUi } from "../store/context.ts";
import { ActionText } from "./action_summary.tsx";

export function LatestStep() {
  const { stepLog, replica } = useMatch(), { animations, timeline } = useUi();
  const action = animations.captionedAction.value;
  // A rewind or the answer to a takeback has no step, so show its journal entry until the next one.
  const journalEntry = stepLog.journal.entries.value.findLast(({ entry }) =>
    "cut" in entry || entry.type === "TakebackAsked" || entry.type === "TakebackEnded"
  );
  const latestStepRev = stepLog.steps.value.at(-1)?.rev ?? 0;
  const isEntryLatest = timeline.isLive.value && journalEntry?.seq === replica.seq.value &&
    journalEntry.rev > latestStepRev && isOutcome(journalEntry);
  return (
    <div class="latest-step" role="status" aria-label="Latest">
      {isEntryLatest
        ? (
          <div key={journalEntry.rev} class="dark-theme">
            <div class="latest-content">
              <span class="action-text">{joinLines(journalEntry.words ?? [])}</span>
            </div>
          </div>
        )
        : action && (
          <div key={action.key} class="dark-theme">
            <ActionCaption action={action} />
          </div>
        )}
    </div>
  );
}

function isOutcome({ entry }: Noted): boolean {
  return "cut" in entry || (entry.type === "TakebackEnded" && entry.outcome === "declined");
}

function ActionCaption({ action }: { action: StepAction }) {
  // The GM's reason and corrections would push a roll's outcome out of view. The log has them.
  const isRuledRoll = action.events[0]?.type === "Ruled" && action.rolls.length > 0;
  const heading = isRuledRoll ? "GM's ruling" : action.heading?.text;
  return (
    <div class="latest-content">
      <DiceRolls rolls={action.rolls} />
      {heading && <b class="latest-heading">{heading}</b>}
      <ActionText action={isRuledRoll ? { ...action, lines: action.lines.slice(1) } : action} />
    </div>
  );
}
