/** Controls that open or withdraw a dispute of one step, and the dispute's comment. */

import { Button } from "../components/button.tsx";
import { SideMarker } from "../components/side_marker.tsx";
import { ReasonDialog } from "../dialogs/reason_form.tsx";
import type { OpenDispute } from "../protocol/messages.ts";
import { getStepHeadline, type Step } from "../protocol/steps.ts";
import { useMatch, useUi } from "../store/context.ts";
import { getPlayerName } from "../text/format.ts";

export function useStepDisputes(step: Step): OpenDispute[] {
  return useMatch().replica.room.value.disputes.filter(({ seq }) => seq === step.seq);
}

export function DisputeButton({ step, variant }: { step: Step; variant?: "link" }) {
  const { ownSeat } = useMatch(), { dialog } = useUi();
  const ownDispute = useStepDisputes(step).find(({ by: seat }) => seat === ownSeat);
  if (!ownSeat) return null;
  if (ownDispute) return <WithdrawButton dispute={ownDispute} variant={variant} />;
  return (
    <Button
      variant={variant}
      icon="flag"
      onClick={() => dialog.value = <DisputeDialog step={step} />}
    >
      Dispute
    </Button>
  );
}

export function WithdrawButton({ dispute, variant }: { dispute: OpenDispute; variant?: "link" }) {
  const match = useMatch();
  return (
    <Button
      variant={variant}
      isDisabled={match.connection.pendingRequests.value.length > 0}
      onClick={() =>
        match.sendWrite(
          { type: "Settle", dispute: dispute.number, epoch: match.replica.epoch.peek() },
          "Withdraw",
        )}
    >
      Withdraw dispute
    </Button>
  );
}

function DisputeDialog({ step }: { step: Step }) {
  const { connection, replica } = useMatch(), { seq, rev } = step;
  // `rev` identifies the step, so a rewind of later steps need not cost the player their comment.
  const sendDispute = (comment: string) =>
    connection.sendIfConnected(
      { type: "Dispute", epoch: replica.epoch.peek(), seq, rev, comment },
      "Dispute",
    );
  return (
    <ReasonDialog
      title="Dispute this step"
      submitLabel="Dispute"
      label="Comment"
      onSubmit={sendDispute}
    >
      <p class="callout">{getStepHeadline(step)}</p>
      <p>Play goes on until the GM rules on it. With no GM, ask for a takeback from its review.</p>
    </ReasonDialog>
  );
}

export function DisputeComment({ dispute: { by: seat, comment } }: { dispute: OpenDispute }) {
  const { replica } = useMatch();
  return (
    <p class="callout" data-side={seat}>
      <SideMarker seat={seat} />{" "}
      <b>
        <bdi>{getPlayerName(replica.room.value, seat)}</bdi>:
      </b>{" "}
      <bdi>{comment}</bdi>
    </p>
  );
}
