/** Banners that report a corrupt event log, and the dialog that repairs it by rewinding. */

import { Button } from "../components/button.tsx";
import { MatchDialog, useInitialEpoch } from "../dialogs/reason_form.tsx";
import { CutForm } from "../disputes/cut_preview.tsx";
import type { Cut } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import { formatCount } from "../text/format.ts";

/** Only the GM sees this, because the server admits no other role to a corrupt match. */
export function CorruptionBanner({ corruptRange }: { corruptRange: Cut }) {
  const { dialog } = useUi();
  return (
    <section class="status-banner" aria-label="Damage">
      <p tabIndex={0}>
        <b>This match's stored log is damaged.</b>{" "}
        The table is shown as it stood at the last good step. Players can join once you rewind.
      </p>
      <Button
        icon="undo"
        onClick={() => dialog.value = <RepairDialog corruptRange={corruptRange} />}
      >
        Rewind to the last good step
      </Button>
    </section>
  );
}

/** Shown when the match loaded from a snapshot after the corrupt record, so play can continue. */
export function EarlierCorruptionBanner({ lastValidSeq }: { lastValidSeq: number }) {
  const { replica } = useMatch(), { dialog } = useUi();
  const openDialog = () =>
    dialog.value = (
      <RepairDialog corruptRange={{ after: lastValidSeq, until: replica.seq.peek() }} />
    );
  return (
    <section class="status-banner" aria-label="Damage">
      <p tabIndex={0}>
        <b>This match's stored log is damaged after event {lastValidSeq}.</b>{" "}
        Play can go on, and a fork of the latest step starts a clean record.
      </p>
      <Button icon="undo" onClick={openDialog}>Rewind to the last good step</Button>
    </section>
  );
}

type SeqRange = Pick<Cut, "after" | "until">;

function describeRepairLoss({ after: lastValidSeq, until: endSeq }: SeqRange): string {
  if (lastValidSeq === endSeq) {
    return "The damage is in the journal, so every step is kept. The match gets a new dice key. " +
      "Check its names, pause and disputes afterwards.";
  }
  return `This sets aside ${
    formatCount(endSeq - lastValidSeq, "event")
  }, which cannot be restored. ` +
    "The host may have a backup from before the damage.";
}

function RepairDialog({ corruptRange }: { corruptRange: SeqRange }) {
  const { connection } = useMatch(), epoch = useInitialEpoch(), to = corruptRange.after;
  const sendRewind = (reason: string, preview: string) =>
    connection.sendIfConnected({ type: "Rewind", epoch, to, reason, preview }, "Rewind");
  return (
    <MatchDialog title="Rewind to the last good step?">
      <CutForm
        cut={{ epoch, kind: "rewind", target: to }}
        submitLabel="Rewind"
        isDestructive
        onSubmit={sendRewind}
      >
        <p>{describeRepairLoss(corruptRange)}</p>
      </CutForm>
    </MatchDialog>
  );
}
