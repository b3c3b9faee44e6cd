/** The table drafts, the one that a new match uses, and the editor's route. All survive a reload. */

import { computed } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { overlayRoute, popOverlayRoute, pushOverlayRoute } from "../components/overlay_route.ts";
import { DraftStore } from "../drafts/draft_store.ts";
import { MAX_TABLE_NAME_LENGTH, type TablePlan } from "../protocol/messages.ts";
import { createStoredSignal } from "../protocol/storage.ts";
import { computePlanSignature, EMPTY_PLAN } from "./plan_conversion.ts";

const EDITOR_ROUTE = "table-editor";

export const isEditorOpen = computed(() => overlayRoute.value === EDITOR_ROUTE);

export const tableDrafts = new DraftStore<TablePlan>({
  kind: "table",
  blankValue: EMPTY_PLAN,
  maxNameLength: MAX_TABLE_NAME_LENGTH,
});

/** The draft that the new match form offers. It is an id, so the form has every later edit. */
export const chosenDraftId = createStoredSignal<string | null>(
  "sessionStorage",
  "skirmish.chosen-table",
  null,
);

export function openEditor(): void {
  if (!isEditorOpen.value) pushOverlayRoute(EDITOR_ROUTE);
}

export function closeEditor(): void {
  if (isEditorOpen.value) popOverlayRoute();
}

/** Open `plan` as a new draft, unless an identical draft exists. */
export function startTableDraft(plan: TablePlan): Promise<void> {
  const signature = computePlanSignature(plan);
  return tableDrafts.startDraft(plan, (draft) =>
    computePlanSignature(draft) === signature &&
    draft.picture.every((byte, index) => byte === plan.picture[index]));
}

export function chooseOpenDraft(): void {
  chosenDraftId.value = tableDrafts.draftId.value;
}

/** Open the chosen draft and return its plan. Return null until then, and while it is edited. */
export function useChosenPlan(): TablePlan | null {
  const isChosenDraftOpen = chosenDraftId.value === tableDrafts.draftId.value;
  useEffect(() => {
    if (!isEditorOpen.value) openChosenDraft();
  }, [isChosenDraftOpen, isEditorOpen.value]);
  return isChosenDraftOpen && !isEditorOpen.value ? tableDrafts.value.value : null;
}

/** Clear `chosenDraftId` if that draft was deleted. */
async function openChosenDraft(): Promise<void> {
  const id = chosenDraftId.value;
  if (id && !await tableDrafts.openDraft(id)) chosenDraftId.value = null;
}
