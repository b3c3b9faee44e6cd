/** The button, dialog and form for a GM's rewind or a player's takeback request. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { MatchDialog, useInitialEpoch } from "../dialogs/reason_form.tsx";
import { getStepHeadline, type Step } from "../protocol/steps.ts";
import { useMatch, useUi } from "../store/context.ts";
import { CutForm } from "./cut_preview.tsx";

export function RewindButton({ targetStep }: { targetStep: Step }) {
  const { isGm, ownSeat } = useMatch(), { dialog } = useUi();
  if (!isGm && !ownSeat) return null;
  const openDialog = () => dialog.value = <RewindDialog targetStep={targetStep} />;
  return (
    <Button variant={isGm ? "danger" : undefined} icon="undo" onClick={openDialog}>
      {isGm ? "Rewind to here" : "Ask to go back here"}
    </Button>
  );
}

export function RewindDialog({ targetStep }: { targetStep: Step }) {
  const epoch = useInitialEpoch();
  return (
    <MatchDialog title={useMatch().isGm ? "Rewind to here?" : "Ask for a takeback"}>
      <p class="callout">Back to just after: {getStepHeadline(targetStep)}</p>
      <RewindForm targetSeq={targetStep.seq} epoch={epoch} />
    </MatchDialog>
  );
}

export function RewindForm({ targetSeq, epoch }: { targetSeq: number; epoch: number }) {
  const { connection, isGm } = useMatch(), { timeline } = useUi();
  const shouldUseFreshDice = useSignal(false);
  const fields = { epoch, fresh_dice: shouldUseFreshDice.value };

  async function sendRewind(reason: string, preview: string) {
    const requestFields = { ...fields, to: targetSeq, reason, preview };
    if (isGm) await connection.sendIfConnected({ type: "Rewind", ...requestFields }, "Rewind");
    else await connection.sendIfConnected({ type: "AskTakeback", ...requestFields }, "Takeback");
    timeline.showLiveState();
  }

  return (
    <CutForm
      cut={{ ...fields, kind: isGm ? "rewind" : "takeback", target: targetSeq }}
      submitLabel={isGm ? "Rewind" : "Ask"}
      isDestructive={isGm}
      onFreshDiceChange={(value) => shouldUseFreshDice.value = value}
      onSubmit={sendRewind}
    />
  );
}
