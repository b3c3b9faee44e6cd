/** The match log: the server's descriptions of actions and journal entries, oldest first. */

import { useSignal } from "@preact/signals";
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { WoundDiagram } from "../crews/wound_diagram.tsx";
import { DisputeTag, StepActions } from "../disputes/disputes.tsx";
import type { TextLine } from "../protocol/messages.ts";
import { joinLines, listStepActions, type StepAction } from "../protocol/step_actions.ts";
import { listStepNotices, type Step } from "../protocol/steps.ts";
import { useMatch, useUi } from "../store/context.ts";
import { ActionHeading, ActionSummary, Calculations } from "./action_summary.tsx";
import { Scroller } from "./scroller.tsx";

/** Entries are rendered in pages from the end, so that render time is independent of log length. */
const PAGE_SIZE = 120;

export function MatchLog() {
  const { stepLog } = useMatch(), { timeline } = useUi();
  const displayLimit = useSignal(PAGE_SIZE);
  const maxRev = timeline.isLive.value ? Infinity : timeline.currentStep.value?.rev ?? 0;
  const journalEntries = stepLog.journal.entries.value.filter(({ entry }) => entry.type !== "Said");
  const maxSeq = timeline.archivedStep.value?.after ?? Infinity;
  const steps = stepLog.steps.value.filter(({ seq }) => seq <= maxSeq),
    isLogComplete = stepLog.isComplete.value;
  const minRev = isLogComplete ? 0 : steps[0]?.rev ?? Infinity;
  const entries = [...steps, ...journalEntries]
    .filter(({ rev, words }) => minRev <= rev && rev <= maxRev && words?.length)
    .sort((a, b) => a.rev - b.rev);
  const displayedEntries = entries.slice(-displayLimit.value),
    hasHiddenEntries = entries.length > displayedEntries.length;

  function showEarlierEntries() {
    displayLimit.value = displayedEntries.length + PAGE_SIZE;
    if (!hasHiddenEntries) stepLog.loadEarlierSteps();
  }

  const hasEarlierEntries = hasHiddenEntries || (!isLogComplete && displayedEntries.length > 0);
  return (
    <Scroller
      label="Log"
      firstEntryKey={displayedEntries[0]?.rev}
      onLoadEarlier={hasEarlierEntries ? showEarlierEntries : null}
    >
      {displayedEntries.map((entry) =>
        entry.type === "Stepped"
          ? <StepEntries key={entry.rev} step={entry} />
          : <JournalEntry key={entry.rev} lines={entry.words ?? []} />
      )}
    </Scroller>
  );
}

function JournalEntry({ lines }: { lines: TextLine[] }) {
  if (!lines.some(({ working }) => working?.length)) {
    return <p class="log-entry is-secondary">{joinLines(lines)}</p>;
  }
  return (
    <ExpandableEntry isSecondary summary={<span>{joinLines(lines)}</span>}>
      <Calculations lines={lines} />
    </ExpandableEntry>
  );
}

function StepEntries({ step }: { step: Step }) {
  const { timeline } = useUi();
  return (
    <>
      {listStepNotices(step).map((line) => <JournalEntry key={line.text} lines={[line]} />)}
      {listStepActions(step).map((action, index) => (
        <Fragment key={action.key}>
          <ActionHeading action={action} />
          {action.lines.length > 0 && (
            <ExpandableEntry
              side={action.side}
              summary={
                <>
                  <ActionSummary action={action} />
                  {index === 0 && <DisputeTag step={step} />}
                </>
              }
            >
              <Calculations lines={action.lines} />
              <ActionWounds action={action} />
              <div class="row">
                <Button variant="link" icon="history" onClick={() => timeline.seekToSeq(step.seq)}>
                  Go to this moment
                </Button>
                <StepActions step={step} />
              </div>
            </ExpandableEntry>
          )}
        </Fragment>
      ))}
    </>
  );
}

interface ExpandableEntryProps {
  summary: ComponentChildren;
  side?: string;
  isSecondary?: boolean;
  /** Rendered only while the entry is expanded. */
  children: ComponentChildren;
}

function ExpandableEntry({ summary, side, isSecondary, children }: ExpandableEntryProps) {
  const isExpanded = useSignal(false), detailsRef = useRef<HTMLDetailsElement>(null);
  // The latest step is expanded most often, and its details would be below the visible area.
  useLayoutEffect(() => {
    if (isExpanded.value) detailsRef.current?.scrollIntoView({ block: "nearest" });
  }, [isExpanded.value]);
  return (
    <details
      ref={detailsRef}
      class={isSecondary ? "log-entry is-secondary" : "log-entry"}
      data-side={side}
      onToggle={({ currentTarget }) => isExpanded.value = currentTarget.open}
    >
      <summary>{summary}</summary>
      {isExpanded.value && <div class="log-entry-details">{children}</div>}
    </details>
  );
}

function ActionWounds({ action }: { action: StepAction }) {
  const wounds = action.events.flatMap((event) =>
    event.type === "WoundInflicted" && event.area && event.wound !== "wounded"
      ? [{ grade: event.wound, area: event.area }]
      : []
  );
  return wounds.length > 0 ? <WoundDiagram wounds={wounds} /> : null;
}
