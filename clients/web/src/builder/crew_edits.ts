/** Pure edits of a crew file. A member's index counts the leaders first, as validation does. */

import type {
  CrewFile,
  CrewMember,
  CrewValidationResult,
  NameSuggestion,
} from "../protocol/messages.ts";

export const LEADER_ROLES = ["Captain", "First mate"];
export const EMPTY_CREW: CrewFile = {
  name: "New crew",
  about: "",
  leaders: LEADER_ROLES.map((role) => ({ name: "", role })),
  soldiers: [],
};

export function listMembers({ leaders, soldiers }: CrewFile): CrewMember[] {
  return [...leaders, ...soldiers];
}

export function isLeader({ role }: CrewMember): boolean {
  return LEADER_ROLES.includes(role);
}

/** Replace the member at `index`, or remove it if `member` is null. */
export function replaceMember(crew: CrewFile, index: number, member: CrewMember | null): CrewFile {
  return replaceMembers(crew, listMembers(crew).toSpliced(index, 1, ...(member ? [member] : [])));
}

export function isSameCorrection(first: NameSuggestion, second: NameSuggestion): boolean {
  return first.field === second.field && first.written === second.written;
}

/** Apply `suggestion` to each member that has its misspelling. `validation` must be of `crew`. */
export function applySuggestion(
  crew: CrewFile,
  validation: CrewValidationResult,
  suggestion: NameSuggestion,
): CrewFile {
  const members = listMembers(crew).map((member, index) =>
    validation.entries[index].suggestions.find((other) => isSameCorrection(other, suggestion))
      ?.corrected ?? member
  );
  return replaceMembers(crew, members);
}

/** Group `members` by role. Sort leaders only if one joins, so that no card moves while in use. */
function replaceMembers(crew: CrewFile, members: CrewMember[]): CrewFile {
  const leaders = members.filter(isLeader);
  if (leaders.length > crew.leaders.filter(isLeader).length) {
    leaders.sort((a, b) => LEADER_ROLES.indexOf(a.role) - LEADER_ROLES.indexOf(b.role));
  }
  return { ...crew, leaders, soldiers: members.filter((member) => !isLeader(member)) };
}

/** Return `stockCrew` as the start of a player's own crew, which its description would not fit. */
export function copyStockCrew(stockCrew: CrewFile): CrewFile {
  return { ...stockCrew, about: "" };
}

/** Describe the fields of `member` that the builder keeps but does not edit. */
export function describeCampaignRecord({ level, experience, injuries }: CrewMember): string {
  return [
    level != null && `Level ${level}`,
    experience != null && `${experience} experience`,
    injuries?.length && `Injuries: ${injuries.join(", ")}`,
  ].filter(Boolean).join(" · ");
}
