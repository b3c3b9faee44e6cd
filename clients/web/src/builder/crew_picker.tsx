/** Controls for importing or building a custom crew and submitting it for the user's seat. */

import { Button } from "../components/button.tsx";
import { reportIfDismissed, useIsMounted } from "../components/dismissed_form.ts";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { catchRefusalAsToast } from "../components/toasts.tsx";
import { useSubmission } from "../components/use_submission.ts";
import type { CrewFile } from "../protocol/messages.ts";
import { useMatch } from "../store/context.ts";
import type { MatchStore } from "../store/match_store.ts";
import { startCrewDraft } from "./builder_store.ts";
import { CrewImport } from "./crew_import.tsx";
import { openSeatBuilder } from "./fielded_crew.ts";

export function CustomCrewPicker() {
  const match = useMatch();
  return (
    <div class="row">
      <CrewImport connection={match.connection}>
        {({ crew, appraisal: crewValidation }, finishImport) => (
          <>
            <Button onClick={() => openSeatBuilder(match, crew).then(finishImport)}>
              Edit in the builder
            </Button>
            <SubmitCrewButton
              match={match}
              crew={crew}
              faults={crewValidation.sheet.faults}
              onDone={() => startCrewDraft(crew).then(finishImport)}
            />
          </>
        )}
      </CrewImport>
      <Button icon="crews" onClick={() => catchRefusalAsToast(openSeatBuilder(match))}>
        Build a crew
      </Button>
    </div>
  );
}

interface SubmitCrewButtonProps {
  match: MatchStore;
  crew: CrewFile;
  faults: string[];
  isDisabled?: boolean;
  onDone(): unknown;
}

export function SubmitCrewButton(
  { match, crew, faults, isDisabled, onDone }: SubmitCrewButtonProps,
) {
  const { runSubmission, isBusy, refusal } = useSubmission();
  const isMounted = useIsMounted();
  const needsApproval = faults.length > 0;
  const label = needsApproval ? "Ask the GM to allow it" : "Use this crew";

  async function submitCrew() {
    const epoch = match.replica.epoch.peek();
    const pendingReceipt = match.connection.sendIfConnected({
      type: "BringCrew",
      epoch,
      crew,
      ask_gm: needsApproval,
    }, "Bring a crew");
    await reportIfDismissed(label, isMounted, pendingReceipt);
    // `onDone` closes the form, so once that is gone it would close whatever has replaced it.
    if (isMounted.value) await onDone();
  }

  return (
    <>
      <RefusalMessage refusal={refusal} />
      <Button
        variant="primary"
        isDisabled={isDisabled || isBusy}
        onClick={() => runSubmission(submitCrew)}
      >
        {label}
      </Button>
    </>
  );
}
