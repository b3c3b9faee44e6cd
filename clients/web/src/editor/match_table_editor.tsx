/** The GM's table editor, which resumes the draft that was started from the match's table. */

import { useSignalEffect } from "@preact/signals";
import { Dialog } from "../components/dialog.tsx";
import { QueryError } from "../components/query_error.tsx";
import { useQuery, useQueryResult } from "../components/use_query.ts";
import type { TablePlan } from "../protocol/messages.ts";
import { loadStoredValue, saveStoredValue } from "../protocol/storage.ts";
import { useMatch } from "../store/context.ts";
import type { MatchStore } from "../store/match_store.ts";
import { TableEditor } from "./editor.tsx";
import { computePlanSignature, decodePlan, uploadPlan } from "./plan_conversion.ts";
import { closeEditor, isEditorOpen, startTableDraft, tableDrafts } from "./table_drafts.ts";

const SET_TABLE_REASON = "A new table";
const STORAGE_NAME = "table-draft";

/** The draft that the GM last had open, and the signature of the match's table at that time. */
interface MatchDraft {
  draftId: string;
  signature: string;
}

export function MatchTableEditor() {
  return useMatch().isGm && isEditorOpen.value ? <MatchDraftLoader /> : null;
}

function MatchDraftLoader() {
  const match = useMatch(), result = useQueryResult(() => openMatchDraft(match), []);
  if (!result?.refusal) return result && <MatchDraftEditor matchPlan={result.response} />;
  return (
    <Dialog title="Table editor" onClose={closeEditor}>
      <QueryError failure={result} />
    </Dialog>
  );
}

function MatchDraftEditor({ matchPlan }: { matchPlan: TablePlan }) {
  const match = useMatch(), { connection, replica } = match;
  const catalogue = useQuery(connection, { type: "GetCatalogue" }, "Catalogue");
  useSignalEffect(() => saveMatchDraft(match, tableDrafts.draftId.value, matchPlan));

  async function handleSubmit(plan: TablePlan) {
    const draftId = tableDrafts.draftId.value;
    await uploadPlan(
      connection,
      plan,
      (map) => ({ type: "SetTable", map, reason: SET_TABLE_REASON }),
      "Done",
      "Table",
    );
    saveMatchDraft(match, draftId, await fetchMatchPlan(match));
    closeEditor();
  }

  return catalogue && (
    <TableEditor
      connection={connection}
      catalogue={catalogue}
      matchPlan={matchPlan}
      seatCount={Object.keys(replica.state.peek().crews).length}
      onSubmit={handleSubmit}
    />
  );
}

/** Resume the GM's draft, or start one if the match's table has changed. Return that table. */
async function openMatchDraft(match: MatchStore): Promise<TablePlan> {
  const matchPlan = await fetchMatchPlan(match), storageKey = match.getStorageKey(STORAGE_NAME);
  const matchDraft = loadStoredValue("sessionStorage", storageKey) as MatchDraft | null;
  const isResumed = matchDraft && matchDraft.signature === computePlanSignature(matchPlan) &&
    await tableDrafts.openDraft(matchDraft.draftId);
  if (!isResumed) await startTableDraft(matchPlan);
  return matchPlan;
}

function saveMatchDraft(match: MatchStore, draftId: string, matchPlan: TablePlan): void {
  const matchDraft: MatchDraft = { draftId, signature: computePlanSignature(matchPlan) };
  saveStoredValue("sessionStorage", match.getStorageKey(STORAGE_NAME), matchDraft);
}

async function fetchMatchPlan({ connection }: MatchStore): Promise<TablePlan> {
  return decodePlan((await connection.sendRequest({ type: "GetPlan" }, "Planned")).plan);
}
