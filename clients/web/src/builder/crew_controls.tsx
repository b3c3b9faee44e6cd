/** The builder's controls for the crew as a whole: its name, its description and its source. */

import { Button } from "../components/button.tsx";
import { ActionSelect } from "../components/confirmed_select.tsx";
import { TextField } from "../components/fields.tsx";
import { DraftListButton } from "../drafts/draft_list.tsx";
import type { Connection } from "../protocol/connection.ts";
import {
  type CrewBook,
  type CrewSheet,
  MAX_DESCRIPTION_LENGTH,
  MAX_LABEL_LENGTH,
} from "../protocol/messages.ts";
import type { MatchStore } from "../store/match_store.ts";
import { crewDrafts, startCrewDraft } from "./builder_store.ts";
import { copyStockCrew, EMPTY_CREW } from "./crew_edits.ts";
import { CrewImport } from "./crew_import.tsx";
import { isFieldedSheet, startFieldedDraft, useFieldedCrew } from "./fielded_crew.ts";

export function CrewSourceControls(
  { connection, crewBook }: { connection: Connection; crewBook: CrewBook | null },
) {
  const templates = [EMPTY_CREW, ...(crewBook?.stock ?? []).map(copyStockCrew)];
  return (
    <div class="row crew-source-controls">
      <DraftListButton drafts={crewDrafts} />
      <CrewImport connection={connection}>
        {({ crew }, finishImport) => (
          <Button
            variant="primary"
            onClick={() => startCrewDraft(crew).then(finishImport)}
          >
            Edit this crew
          </Button>
        )}
      </CrewImport>
      <ActionSelect
        label="Start from"
        confirmLabel="Start"
        groups={{ "A new draft of": templates.map(({ name }, index) => [String(index), name]) }}
        onConfirm={(index) => startCrewDraft(templates[Number(index)])}
      />
    </div>
  );
}

export function CrewNameFields() {
  const crew = crewDrafts.value.value;
  return (
    <div class="row crew-name-fields">
      <TextField
        label="Crew's name"
        maxLength={MAX_LABEL_LENGTH}
        value={crew.name}
        onChange={(name) => crewDrafts.updateValue({ name }, "name")}
      />
      <TextField
        label="Description"
        placeholder="Optional"
        maxLength={MAX_DESCRIPTION_LENGTH}
        value={crew.about}
        onChange={(about) => crewDrafts.updateValue({ about }, "about")}
      />
    </div>
  );
}

/** Says whether the seat fields the open draft, whose sheet is `sheet`. */
export function FieldedCrewStatus({ match, sheet }: { match: MatchStore; sheet?: CrewSheet }) {
  const fieldedCrew = useFieldedCrew(match);
  return (
    <div class="row fielded-crew-status">
      {!fieldedCrew || !sheet
        ? <span />
        : isFieldedSheet(sheet, fieldedCrew)
        ? <p>This is the crew that you are fielding.</p>
        : (
          <>
            <p>You are not fielding this draft yet.</p>
            <Button variant="link" onClick={() => startFieldedDraft(match, fieldedCrew)}>
              Open the fielded crew
            </Button>
          </>
        )}
    </div>
  );
}
