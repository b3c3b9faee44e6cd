/** The Record section of the Match tab: reports, branches, export and the chain's head hash. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/fields.tsx";
import { CopyField } from "../components/invite_links.tsx";
import { catchRefusalAsToast } from "../components/toasts.tsx";
import { downloadRecord } from "../protocol/file_transfer.ts";
import { useMatch, useUi } from "../store/context.ts";
import { BranchesDialog } from "./branches.tsx";
import { ReportDialog } from "./report.tsx";
import { WhatIfDialog } from "./what_if.tsx";

export function RecordSection() {
  const { connection, replica } = useMatch(), { dialog } = useUi();
  const isExporting = useSignal(false), includeChat = useSignal(false);

  async function handleExport() {
    isExporting.value = true;
    const fileName = `skirmish-${replica.matchId}.jsonl`;
    await catchRefusalAsToast(downloadRecord(connection, fileName, includeChat.value));
    isExporting.value = false;
  }

  return (
    <>
      <h3>Record</h3>
      <div class="button-grid">
        <Button icon="log" onClick={() => dialog.value = <ReportDialog />}>Report</Button>
        <Button icon="scales" onClick={() => dialog.value = <WhatIfDialog />}>What if</Button>
        <Button icon="branch" onClick={() => dialog.value = <BranchesDialog />}>Branches</Button>
        <Button icon="download" isDisabled={isExporting.value} onClick={handleExport}>
          Export
        </Button>
      </div>
      <Checkbox
        label="Include chat in the export"
        value={includeChat.value}
        onChange={(value) => includeChat.value = value}
      />
      <CopyField label="Head of the chain" text={replica.headHash.value} />
      <p class="hint">
        Keep this hash. A true record of the match passes through it, and a rewritten one cannot.
      </p>
    </>
  );
}
