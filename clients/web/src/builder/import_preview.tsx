/** The preview of an imported crew, in which one click corrects a misspelt name. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useSubmission } from "../components/use_submission.ts";
import type { Connection } from "../protocol/connection.ts";
import type { CrewImportResult, NameSuggestion } from "../protocol/messages.ts";
import { applySuggestion } from "./crew_edits.ts";
import { SuggestionButtons } from "./suggestions.tsx";
import { BudgetMeters, CrewLegality, CrewTable } from "./summary.tsx";

interface ImportPreviewProps {
  connection: Connection;
  importResult: CrewImportResult;
  /** Render the buttons that act on the crew, with its corrections. */
  children(correctedResult: CrewImportResult): ComponentChildren;
}

export function ImportPreview({ connection, importResult, children }: ImportPreviewProps) {
  const correctedResult = useSignal(importResult);
  const { runSubmission, isBusy, refusal } = useSubmission();
  const { appraisal: validation, format, notes } = correctedResult.value, { sheet } = validation;

  async function correctCrew(suggestion: NameSuggestion) {
    connection.requireConnection();
    const crew = applySuggestion(correctedResult.value.crew, validation, suggestion);
    const { appraisal } = await connection.sendRequest({ type: "CheckCrew", crew }, "Appraised");
    correctedResult.value = { ...importResult, crew, appraisal };
  }

  return (
    <section class="stack" aria-label="What was read">
      <h3>
        <bdi>{sheet.name}</bdi> <small>read as {format}</small>
      </h3>
      <BudgetMeters {...validation} />
      <CrewLegality faults={sheet.faults} remarks={[...sheet.remarks, ...notes]} />
      <SuggestionButtons
        suggestions={validation.entries.flatMap(({ suggestions }) => suggestions)}
        isDisabled={isBusy}
        onAccept={(suggestion) => runSubmission(() => correctCrew(suggestion))}
      />
      <RefusalMessage refusal={refusal} />
      <CrewTable profiles={sheet.profiles} />
      <div class="row justify-end import-actions">{children(correctedResult.value)}</div>
    </section>
  );
}
