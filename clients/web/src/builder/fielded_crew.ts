/** Links a seat to the builder, so that the builder opens the crew that the seat fields. */

import { useQuery } from "../components/use_query.ts";
import type { CrewFile, CrewSheet, FieldedCrew } from "../protocol/messages.ts";
import { RefusalError } from "../protocol/refusal.ts";
import { readStoredText, writeStoredText } from "../protocol/storage.ts";
import type { MatchStore } from "../store/match_store.ts";
import { crewDrafts, isJsonEqual, openBuilder, startCrewDraft } from "./builder_store.ts";
import { copyStockCrew } from "./crew_edits.ts";

const STORAGE_NAME = "builder";

/** Return the crew that the user's seat fields, or null until it arrives. */
export function useFieldedCrew(match: MatchStore): FieldedCrew | null {
  const request = { type: "GetFieldedCrew" as const };
  return useQuery(match.connection, request, "FieldedCrew", encodeFieldedCrew(match));
}

export function isFieldedSheet(sheet: CrewSheet, { sheet: fieldedSheet }: FieldedCrew): boolean {
  return sheet.name === fieldedSheet.name && isJsonEqual(sheet.profiles, fieldedSheet.profiles);
}

/** Open `fieldedCrew`. Prefer the draft that it came from, which has fields that a match omits. */
export function startFieldedDraft(match: MatchStore, fieldedCrew: FieldedCrew): Promise<void> {
  async function isSourceDraft(crew: CrewFile): Promise<boolean> {
    try {
      const response = await match.connection.sendRequest({ type: "CheckCrew", crew }, "Appraised");
      return isFieldedSheet(response.appraisal.sheet, fieldedCrew);
    } catch (error) {
      if (error instanceof RefusalError) return false;
      throw error;
    }
  }
  const { crew, stock } = fieldedCrew;
  return startCrewDraft(stock ? copyStockCrew(crew) : crew, isSourceDraft);
}

/**
 * Open the builder on `crew`, or else on the fielded crew. If the user has left the builder since
 * that crew was fielded, they resume their work instead.
 */
export async function openSeatBuilder(match: MatchStore, crew?: CrewFile): Promise<void> {
  const { connection } = match;
  const storageKey = match.getStorageKey(STORAGE_NAME), encodedCrew = encodeFieldedCrew(match);
  if (crew) await startCrewDraft(crew);
  else if (!await canResumeDraft(storageKey, encodedCrew)) {
    connection.requireConnection();
    const fieldedCrew = await connection.sendRequest({ type: "GetFieldedCrew" }, "FieldedCrew");
    await startFieldedDraft(match, fieldedCrew);
  }
  writeStoredText("sessionStorage", storageKey, encodedCrew);
  openBuilder();
}

/** Return true if the builder was last opened for `encodedCrew`, and its draft is not deleted. */
async function canResumeDraft(storageKey: string, encodedCrew: string): Promise<boolean> {
  await crewDrafts.loadDrafts();
  return readStoredText("sessionStorage", storageKey) === encodedCrew && crewDrafts.isListed.value;
}

/** Return a string that changes whenever the seat fields a different crew. */
function encodeFieldedCrew({ replica, role }: MatchStore): string {
  const { crews, figures } = replica.state.value;
  const ownFigures = Object.values(figures).filter(({ seat }) => seat === role);
  return JSON.stringify([crews[role].name, ownFigures.map(({ profile }) => profile)]);
}
