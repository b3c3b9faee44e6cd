/** The GM's ruling form for a step: uphold it, re-resolve it, or rewind to before it. */

import { useSignal } from "@preact/signals";
import { RadioCards } from "../components/fields.tsx";
import { NumberField } from "../components/number_field.tsx";
import { MAX_MODIFIER } from "../components/situation_fields.tsx";
import { ReasonForm } from "../dialogs/reason_form.tsx";
import type { OpenDispute, Review, Situation } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import { CutForm } from "./cut_preview.tsx";
import { ModifierFields } from "./modifiers.tsx";
import { RewindForm } from "./rewind_form.tsx";

const UPHOLD_OPTION = {
  value: "uphold",
  name: "Uphold",
  description: "The step stands as it was played.",
};
const RE_RESOLVE_OPTION = {
  value: "re-resolve",
  name: "Re-resolve",
  description: "The same dice, with corrected modifiers.",
};
const REWIND_OPTION = {
  value: "rewind",
  name: "Rewind",
  description: "Go back to just before the step.",
};

interface RulingFormProps {
  review: Review;
  disputes: OpenDispute[];
  epoch: number;
}

export function RulingForm({ review, disputes, epoch }: RulingFormProps) {
  const { connection } = useMatch();
  const selectedValue = useSignal("");
  const options = [
    disputes.length > 0 && UPHOLD_OPTION,
    (review.situation || review.throw !== null || Object.keys(review.caught).length > 0) &&
    RE_RESOLVE_OPTION,
    review.after > 0 && REWIND_OPTION,
  ].filter((option) => !!option);
  if (options.length === 0) return null;
  const selectedOption = options.find(({ value }) => value === selectedValue.value);

  async function upholdStep(reason: string) {
    for (const { number: disputeNumber } of disputes) {
      await connection.sendIfConnected(
        { type: "Settle", dispute: disputeNumber, reason, epoch },
        "Uphold",
      );
    }
  }

  return (
    <div class="ruling-form stack">
      <RadioCards
        label="Your ruling"
        options={options}
        value={selectedValue.value}
        onChange={(value) => selectedValue.value = value}
      />
      {selectedOption === UPHOLD_OPTION && (
        <ReasonForm
          submitLabel="Uphold"
          onSubmit={upholdStep}
        />
      )}
      {selectedOption === REWIND_OPTION && <RewindForm targetSeq={review.after} epoch={epoch} />}
      {selectedOption === RE_RESOLVE_OPTION && <ReResolveForm review={review} epoch={epoch} />}
    </div>
  );
}

function ReResolveForm({ review, epoch }: { review: Review; epoch: number }) {
  const { seq, preview, before: previousState } = review;
  const ui = useUi();
  const firstSituation = useSignal(review.situation), secondSituation = useSignal(review.second);
  const throwModifier = useSignal(review.throw);
  // Send only the edited situations, so that the server remeasures the others if a grenade now
  // lands at a different point.
  const editedSituations = useSignal<Record<string, Situation>>({});
  const commandType = preview?.command.type;
  const attackKind = commandType === "Fight"
    ? "fight"
    : commandType === "Throw" || commandType === "Catch"
    ? "blast"
    : "shot";

  async function sendReResolve(reason: string, previewToken: string) {
    const requestFields = {
      epoch,
      seq,
      situation: firstSituation.value,
      second: secondSituation.value,
      reason,
      preview: previewToken,
    };
    const areaFields = { caught: editedSituations.value, throw: throwModifier.value };
    const isAccepted = await ui.submitFromDialog(
      { type: "ReResolve", ...requestFields, ...areaFields },
      "Re-resolve",
    );
    if (isAccepted) ui.timeline.showLiveState();
    return isAccepted;
  }

  return (
    <CutForm
      cut={{ epoch, kind: "re-resolve", target: seq }}
      submitLabel="Re-resolve"
      onSubmit={sendReResolve}
    >
      {throwModifier.value !== null && (
        <NumberField
          label="Other, to the throw"
          min={-MAX_MODIFIER}
          max={MAX_MODIFIER}
          value={throwModifier.value}
          onChange={(value) => throwModifier.value = value}
        />
      )}
      {Object.entries(review.caught).map(([figureId, originalSituation]) => (
        <ModifierFields
          key={figureId}
          label={`Against ${previousState.figures[figureId].profile.name} (${figureId})`}
          attackKind={attackKind}
          value={editedSituations.value[figureId] ?? originalSituation}
          onChange={(value) =>
            editedSituations.value = { ...editedSituations.value, [figureId]: value }}
        />
      ))}
      {firstSituation.value && (
        <ModifierFields
          label={secondSituation.value ? "The first shot's modifiers" : "Modifiers"}
          attackKind={attackKind}
          value={firstSituation.value}
          onChange={(value) => firstSituation.value = value}
        />
      )}
      {secondSituation.value && (
        <ModifierFields
          label="The second shot's modifiers"
          attackKind={attackKind}
          value={secondSituation.value}
          onChange={(value) => secondSituation.value = value}
        />
      )}
    </CutForm>
  );
}
