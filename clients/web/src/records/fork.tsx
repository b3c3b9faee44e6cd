/** The dialog that forks a match at a step, optionally under another damage system. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { reportIfDismissed } from "../components/dismissed_form.ts";
import { Form, RadioCards } from "../components/fields.tsx";
import { InviteLinks } from "../components/invite_links.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useQuery } from "../components/use_query.ts";
import { useSubmission } from "../components/use_submission.ts";
import { MatchDialog, useInitialEpoch } from "../dialogs/reason_form.tsx";
import { type Tokens, WOUND_SYSTEMS } from "../protocol/messages.ts";
import { getStepHeadline, type Step } from "../protocol/steps.ts";
import { useMatch, useUi } from "../store/context.ts";
import { capitalizeText } from "../text/format.ts";

export function ForkDialog({ step }: { step: Step }) {
  const { connection, replica } = useMatch(), { dialog } = useUi(), epoch = useInitialEpoch();
  const currentSystem: string = replica.state.value.options.system.type;
  const systems = useQuery(connection, { type: "GetCatalogue" }, "Catalogue")?.systems ?? {};
  const selectedSystem = useSignal(currentSystem);
  const { runSubmission, isBusy, refusal } = useSubmission();

  async function forkMatch() {
    connection.requireConnection();
    const request = { type: "Fork" as const, epoch, seq: step.seq, system: selectedSystem.value };
    const pendingLinks = connection.sendRequest(request, "Links", "Fork");
    const { tokens } = await reportIfDismissed("Fork", dialog, pendingLinks);
    dialog.value = <ForkLinksDialog tokens={tokens} />;
  }

  return (
    <MatchDialog title="Fork from here">
      <Form onSubmit={() => runSubmission(forkMatch)}>
        <p class="callout">From just after: {getStepHeadline(step)}</p>
        <p>This makes a new match, with new links and new dice. This one is not touched.</p>
        <RadioCards
          label="Damage system"
          options={Object.entries(systems).map(([value, description]) => ({
            value,
            name: capitalizeText(value),
            description,
          }))}
          value={selectedSystem.value}
          onChange={(value) => selectedSystem.value = value}
        />
        <p aria-live="polite">
          <b>Injuries.</b> {describeInjuryConversion(currentSystem, selectedSystem.value)}
        </p>
        <RefusalMessage refusal={refusal} />
        <div class="row justify-end">
          <Button onClick={() => dialog.value = null}>Cancel</Button>
          <Button variant="primary" isDisabled={isBusy}>Fork</Button>
        </div>
      </Form>
    </MatchDialog>
  );
}

function describeInjuryConversion(sourceSystem: string, targetSystem: string): string {
  const sourceUsesWounds = WOUND_SYSTEMS.includes(sourceSystem),
    targetUsesWounds = WOUND_SYSTEMS.includes(targetSystem);
  if (sourceSystem === targetSystem || (sourceUsesWounds && targetUsesWounds)) {
    return "Everything carries over as it is.";
  }
  if (targetUsesWounds) {
    return "Each whole quarter of starting Health lost becomes a light wound to the torso. " +
      "Stunned and wounded end. Whoever was out stays out.";
  }
  if (sourceUsesWounds) {
    return "A light wound costs a quarter of starting Health and a disabled area a half, leaving " +
      "at least 1. Limbs work again. The down and the dying are out.";
  }
  return "Health and disabled areas stay. Stunned and wounded follow the new system.";
}

function ForkLinksDialog({ tokens }: { tokens: Tokens }) {
  return (
    <MatchDialog title="The fork is ready">
      <p>Send each player their new link. The host's page lists them too.</p>
      <InviteLinks tokens={tokens} />
    </MatchDialog>
  );
}
