/** The notice that the displayed moment has been cut from the live log. */

import { Button } from "../components/button.tsx";
import { getStepHeadline } from "../protocol/steps.ts";
import { BranchesDialog } from "../records/branches.tsx";
import { useUi } from "../store/context.ts";

export function CutMomentBanner() {
  const { timeline, dialog } = useUi(), archivedStep = timeline.archivedStep.value;
  if (!archivedStep) return null;
  return (
    <section class="status-banner" aria-label="Cut moment">
      <p tabIndex={0}>
        <b>This moment was cut from the match.</b> <bdi>{getStepHeadline(archivedStep.step)}</bdi>
      </p>
      <Button
        onClick={() => dialog.value = <BranchesDialog expandedRevs={[archivedStep.branch]} />}
      >
        See its branch
      </Button>
    </section>
  );
}
