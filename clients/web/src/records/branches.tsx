/** The dialog that lists branches (steps removed from the live log) with their voided rolls. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { QueryView } from "../components/query_view.tsx";
import { MatchDialog } from "../dialogs/reason_form.tsx";
import { CutForm } from "../disputes/cut_preview.tsx";
import { StepDetails } from "../log/step_details.tsx";
import type { Connection } from "../protocol/connection.ts";
import type { Noted } from "../protocol/messages.ts";
import { decodeStep, listEvents, type Step } from "../protocol/steps.ts";
import { useMatch, useUi } from "../store/context.ts";
import { formatCount } from "../text/format.ts";

export function BranchesDialog({ expandedRevs = [] }: { expandedRevs?: number[] }) {
  const { journal } = useMatch().stepLog;
  useEffect(() => journal.loadEntriesAfter(0), []);
  const branchEntries = journal.entries.value.filter(({ entry }) =>
    "cut" in entry && entry.cut && entry.cut.after < entry.cut.until
  );
  return (
    <MatchDialog title="Branches">
      <p>
        {branchEntries.length
          ? "Whatever was taken back is kept here, newest first."
          : !journal.isComplete.value
          ? "Reading the journal…"
          : "Nothing has been taken back. Whatever is will be kept here."}
      </p>
      {branchEntries.toReversed().map((journalEntry) => (
        <BranchDetails
          key={journalEntry.rev}
          journalEntry={journalEntry}
          isExpanded={expandedRevs.includes(journalEntry.rev)}
        />
      ))}
    </MatchDialog>
  );
}

function BranchDetails(
  { journalEntry: { rev, words }, isExpanded }: { journalEntry: Noted; isExpanded: boolean },
) {
  const { connection, replica } = useMatch();
  const isOpen = useSignal(isExpanded), epoch = replica.epoch.value;
  return (
    <details
      class="card branch-details"
      open={isOpen.value}
      onToggle={({ currentTarget }) => isOpen.value = currentTarget.open}
    >
      <summary>
        <b>Branch {rev}</b> <span>{words?.[0]?.text}</span>
      </summary>
      {isOpen.value && (
        <QueryView fetchData={() => fetchBranchSteps(connection, rev)} refreshKey={epoch}>
          {(steps) => <BranchSteps branchRev={rev} steps={steps} epoch={epoch} />}
        </QueryView>
      )}
    </details>
  );
}

function BranchSteps(
  { branchRev, steps, epoch }: { branchRev: number; steps: Step[]; epoch: number },
) {
  const { connection, isGm } = useMatch(), { timeline } = useUi();
  if (steps.length === 0) return <p class="hint">All of it is back on the live log.</p>;
  const rollCount = steps.flatMap((step) => listEvents(step, "DiceRolled")).length;

  async function restoreBranch(reason: string, preview: string) {
    await connection.sendIfConnected(
      { type: "Restore", epoch, branch: branchRev, reason, preview },
      "Restore",
    );
    timeline.showLiveState();
  }

  return (
    <div class="stack">
      <p class="hint">
        {formatCount(steps.length, "step")}, with {formatCount(rollCount, "voided roll")}.
      </p>
      <ul class="branch-steps" aria-label={`Steps of branch ${branchRev}`} tabIndex={0}>
        {steps.map((step) => (
          <li key={step.rev}>
            <StepDetails step={step} />
          </li>
        ))}
      </ul>
      {isGm && (
        <CutForm
          cut={{ epoch, kind: "restore", target: branchRev }}
          submitLabel="Restore"
          isDestructive
          onSubmit={restoreBranch}
        >
          <p>Restoring puts these steps back on the live log.</p>
        </CutForm>
      )}
    </div>
  );
}

async function fetchBranchSteps(connection: Connection, branchRev: number): Promise<Step[]> {
  const steps: Step[] = [];
  for (let hasMore = true; hasMore;) {
    const page = await connection.sendRequest(
      { type: "GetBranch", branch: branchRev, after: steps.at(-1)?.seq },
      "Page",
    );
    steps.push(...page.updates.filter((update) => update.type === "Stepped").map(decodeStep));
    hasMore = page.more;
  }
  return steps;
}
