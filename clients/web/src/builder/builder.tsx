/** The crew builder page. It stores only the user's choices; the server derives stats and costs. */

import { useEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { ConnectionStatus } from "../components/connection_status.tsx";
import { useDocumentTitle } from "../components/document_title.ts";
import { Logo } from "../components/logo.tsx";
import { QueryError } from "../components/query_error.tsx";
import { useQuery } from "../components/use_query.ts";
import {
  DraftSaveStatus,
  handleUndoShortcut,
  UndoRedoButtons,
  useDrafts,
} from "../drafts/draft_controls.tsx";
import type { Connection } from "../protocol/connection.ts";
import { saveFile } from "../protocol/file_transfer.ts";
import type { MatchStore } from "../store/match_store.ts";
import { formatCount } from "../text/format.ts";
import { crewDrafts } from "./builder_store.ts";
import { type CrewCheck, useCrewCheck } from "./crew_check.ts";
import { CrewNameFields, CrewSourceControls, FieldedCrewStatus } from "./crew_controls.tsx";
import { SubmitCrewButton } from "./crew_picker.tsx";
import { MemberList } from "./member_list.tsx";
import { PrintSheet } from "./print_sheet.tsx";
import { BudgetMeters, CrewLegality } from "./summary.tsx";

interface CrewBuilderProps {
  connection: Connection;
  match: MatchStore | null;
}

export function CrewBuilder(props: CrewBuilderProps) {
  useDocumentTitle("Crew builder");
  return useDrafts(crewDrafts) ? <LoadedCrewBuilder {...props} /> : null;
}

function LoadedCrewBuilder({ connection, match }: CrewBuilderProps) {
  const crew = crewDrafts.value.value, check = useCrewCheck(connection, crew);
  const crewBook = useQuery(connection, { type: "GetCrewBook" }, "CrewBook");
  const headingRef = useRef<HTMLHeadingElement>(null);
  useEffect(() => headingRef.current?.focus(), []);
  useEffect(() => {
    const handleKeyDown = (event: KeyboardEvent) => handleUndoShortcut(event, crewDrafts);
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  }, []);
  const state = match?.replica.state.value, seat = match?.ownSeat;
  const isChoosingCrew = seat && state?.turn.phase === "setup" && !state.crews[seat].ready;
  const { validation, displayedValidation } = check;

  return (
    <>
      <div class="crew-builder" data-check-pending={check.isPending}>
        <header class="dark-theme row justify-between">
          <Button icon="back" onClick={() => history.back()}>{match ? "The match" : "Home"}</Button>
          <Logo />
          <ConnectionStatus connection={connection} />
        </header>
        <div class="row draft-toolbar">
          <DraftSaveStatus drafts={crewDrafts} />
          <UndoRedoButtons history={crewDrafts} />
        </div>
        <main class="stack">
          <h1 ref={headingRef} tabIndex={-1}>Crew builder</h1>
          <CrewSourceControls connection={connection} crewBook={crewBook} />
          <CrewNameFields />
          {isChoosingCrew && <FieldedCrewStatus match={match} sheet={displayedValidation?.sheet} />}
          {crewBook && <MemberList crewBook={crewBook} check={check} />}
          <LegalitySection check={check} />
        </main>
        <BuilderFooter check={check} match={isChoosingCrew ? match : null} />
      </div>
      {validation && <PrintSheet crew={crew} validation={validation} />}
    </>
  );
}

function LegalitySection({ check }: { check: CrewCheck }) {
  const { displayedValidation, failure, isPending } = check;
  return (
    <section class="stack" aria-labelledby="legality-heading">
      <h2 id="legality-heading" tabIndex={-1}>Is it legal?</h2>
      {displayedValidation && <CrewLegality {...displayedValidation.sheet} />}
      {failure && <QueryError failure={failure} />}
      {!displayedValidation && !failure && !isPending && (
        <p>This crew will be checked when the connection is back.</p>
      )}
    </section>
  );
}

/** With `match`, the footer has a button that fields the crew in it. */
function BuilderFooter({ check, match }: { check: CrewCheck; match: MatchStore | null }) {
  const crew = crewDrafts.value.value, { validation, displayedValidation } = check;

  function downloadCrew() {
    const fileName = `${crew.name.trim() || "crew"}.json`;
    saveFile([JSON.stringify(crew, null, 2)], fileName, "application/json");
  }

  return (
    <footer>
      {displayedValidation && <BudgetMeters {...displayedValidation} />}
      <div class="row justify-end">
        <span role="status">
          <Button
            variant="link"
            onClick={() => document.getElementById("legality-heading")?.focus()}
          >
            {describeCheck(check)}
          </Button>
        </span>
        <Button icon="download" onClick={downloadCrew}>Save</Button>
        <Button isDisabled={!validation} onClick={() => print()}>Print</Button>
        {match && (
          <SubmitCrewButton
            match={match}
            crew={crew}
            faults={displayedValidation?.sheet.faults ?? []}
            isDisabled={!validation}
            onDone={() => history.back()}
          />
        )}
      </div>
    </footer>
  );
}

function describeCheck({ validation, isPending }: CrewCheck): string {
  if (!validation) return isPending ? "Checking…" : "Not checked";
  const faultCount = validation.sheet.faults.length;
  return faultCount ? formatCount(faultCount, "fault") : "✓ Legal";
}
