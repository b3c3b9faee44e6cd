/** The crew builder's cards for leaders and soldiers, and the buttons that add them. */

import { Button } from "../components/button.tsx";
import type { CrewBook, CrewMember } from "../protocol/messages.ts";
import { crewDrafts } from "./builder_store.ts";
import type { CrewCheck } from "./crew_check.ts";
import {
  applySuggestion,
  isLeader,
  LEADER_ROLES,
  listMembers,
  replaceMember,
} from "./crew_edits.ts";
import { LeaderCard } from "./leader.tsx";
import type { MemberProps } from "./member_card.tsx";
import { SoldierCard, SoldierRoleList } from "./soldiers.tsx";

export function MemberList({ crewBook, check }: { crewBook: CrewBook; check: CrewCheck }) {
  const crew = crewDrafts.value.value, members = listMembers(crew);
  const countRole = (role: string) => members.filter((member) => member.role === role).length;

  function getMemberProps(member: CrewMember, index: number): MemberProps {
    // Just after a member is added or removed, the displayed validation is of the previous crew.
    const validation = check.displayedValidation?.sheet.profiles[index]?.role === member.role
      ? check.displayedValidation
      : undefined;
    return {
      crewBook,
      member,
      profile: validation?.sheet.profiles[index],
      memberValidation: validation?.entries[index],
      isChecked: !!check.validation,
      onAcceptSuggestion: (suggestion) =>
        crewDrafts.updateValue(applySuggestion(crew, check.validation!, suggestion)),
      onChange: (updatedMember, typedField) =>
        crewDrafts.updateValue(
          replaceMember(crewDrafts.value.value, index, updatedMember),
          typedField ? `${index}.${typedField}` : null,
        ),
    };
  }

  function addMember(group: "leaders" | "soldiers", role: string) {
    crewDrafts.updateValue({ [group]: [...crewDrafts.value.value[group], { name: "", role }] });
  }

  return (
    <>
      <h2>Leaders</h2>
      <div class="member-list leaders">
        {members.map((member, index) =>
          isLeader(member) && (
            <LeaderCard
              key={index}
              {...getMemberProps(member, index)}
              hasDuplicateRole={countRole(member.role) > 1}
            />
          )
        )}
        {LEADER_ROLES.filter((role) => !countRole(role)).map((role) => (
          <Button
            key={role}
            icon="plus"
            onClick={() => addMember("leaders", role)}
          >
            Add a {role.toLowerCase()}
          </Button>
        ))}
      </div>
      <h2>For hire</h2>
      <SoldierRoleList crewBook={crewBook} onHire={(role) => addMember("soldiers", role)} />
      <h2>Soldiers</h2>
      {members.every(isLeader) && <p class="hint">None yet. Pick a role above to hire one.</p>}
      <div class="member-list">
        {members.map((member, index) =>
          !isLeader(member) && <SoldierCard key={index} {...getMemberProps(member, index)} />
        )}
      </div>
    </>
  );
}
