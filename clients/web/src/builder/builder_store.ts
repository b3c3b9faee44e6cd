/** The crew builder's state: the crew drafts and the route. Both persist across a reload. */

import { computed } from "@preact/signals";
import { overlayRoute, pushOverlayRoute } from "../components/overlay_route.ts";
import { DraftStore } from "../drafts/draft_store.ts";
import { type CrewFile, MAX_LABEL_LENGTH } from "../protocol/messages.ts";
import { EMPTY_CREW } from "./crew_edits.ts";

const BUILDER_ROUTE = "builder";

export const isBuilderOpen = computed(() => overlayRoute.value === BUILDER_ROUTE);

export const crewDrafts = new DraftStore<CrewFile>({
  kind: "crew",
  blankValue: EMPTY_CREW,
  maxNameLength: MAX_LABEL_LENGTH,
  legacyStorageKey: "skirmish.crew",
});

export function openBuilder(): void {
  // A caller that awaited a draft may be called twice, and Back must still close the builder.
  if (!isBuilderOpen.value) pushOverlayRoute(BUILDER_ROUTE);
}

/** Open `crew` as a new draft, unless a draft already `isMatch`: by default, an identical one. */
export function startCrewDraft(
  crew: CrewFile,
  isMatch = (draft: CrewFile): boolean | Promise<boolean> => isJsonEqual(draft, crew),
): Promise<void> {
  return crewDrafts.startDraft(crew, isMatch);
}

export function isJsonEqual(first: unknown, second: unknown): boolean {
  return JSON.stringify(first) === JSON.stringify(second);
}
