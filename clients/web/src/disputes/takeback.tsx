/** The banner for a pending takeback request. Those who must answer see what it would cut. */

import { Button } from "../components/button.tsx";
import { GM, type Takeback } from "../protocol/messages.ts";
import { useMatch, useStepsAfter, useUi } from "../store/context.ts";
import { formatCount, getPlayerName } from "../text/format.ts";
import { CutPreviewView, useCutPreview } from "./cut_preview.tsx";

export function TakebackBanner({ takeback }: { takeback: Takeback }) {
  const {
    by: requesterSeat,
    to: targetSeq,
    reason,
    fresh_dice: usesFreshDice,
    waiting_for: pendingRoles,
  } = takeback;
  const match = useMatch(), room = match.replica.room.value;
  const stepCount = useStepsAfter(targetSeq).length;
  const describeRole = (role: string) =>
    role === match.role ? "you" : role === GM ? "the GM" : getPlayerName(room, role);
  return (
    <section class="status-banner takeback-banner" aria-label="Takeback">
      <p tabIndex={0}>
        <b>
          <bdi>{getPlayerName(room, requesterSeat)}</bdi> asks to take back{" "}
          {formatCount(stepCount, "step")}
          {usesFreshDice && ", with fresh dice"}:
        </b>{" "}
        <bdi>{reason}</bdi>
        <br />
        <small>
          Waiting for {pendingRoles.map(describeRole).join(" and ")}. It lapses if anyone plays on.
        </small>
      </p>
      {pendingRoles.includes(match.role)
        ? <TakebackConsent key={room.takeback_rev} takeback={takeback} />
        : (
          <div class="row">
            <ShowMomentButton seq={targetSeq} />
            {requesterSeat === match.role && <AnswerButton label="Withdraw" />}
          </div>
        )}
    </section>
  );
}

function ShowMomentButton({ seq }: { seq: number }) {
  const { timeline } = useUi();
  return <Button variant="link" onClick={() => timeline.seekToSeq(seq)}>Show that moment</Button>;
}

function TakebackConsent({ takeback }: { takeback: Takeback }) {
  const { timeline } = useUi();
  const result = useCutPreview({
    epoch: useMatch().replica.epoch.value,
    kind: "takeback",
    target: takeback.to,
    fresh_dice: takeback.fresh_dice,
  });
  // On a phone the preview leaves the table no height, so the two are shown in turn.
  if (!timeline.isLive.value && timeline.currentStep.value?.seq === takeback.to) {
    return <Button onClick={() => timeline.showLiveState()}>Back to the request</Button>;
  }
  return (
    <>
      <CutPreviewView result={result} />
      <div class="row">
        <ShowMomentButton seq={takeback.to} />
        <AnswerButton label="Decline" />
        <AnswerButton label="Agree" isAgreement preview={result?.response?.token} />
      </div>
    </>
  );
}

interface AnswerButtonProps {
  label: string;
  isAgreement?: boolean;
  /** The token of the preview on screen. An agreement requires it. */
  preview?: string;
}

function AnswerButton({ label, isAgreement = false, preview }: AnswerButtonProps) {
  const match = useMatch(), takeback = match.replica.room.value.takeback_rev;
  return (
    <Button
      variant={isAgreement ? "primary" : undefined}
      isDisabled={match.connection.pendingRequests.value.length > 0 || (isAgreement && !preview)}
      onClick={() =>
        match.sendEpochWrite(
          { type: "AnswerTakeback", takeback, agree: isAgreement, preview },
          label,
        )}
    >
      {label}
    </Button>
  );
}
