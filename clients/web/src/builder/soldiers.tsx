/** The crew builder's soldier card and its list of soldier roles for hire. */

import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/fields.tsx";
import { type CrewBook, type CrewRole, STATS } from "../protocol/messages.ts";
import { capitalizeText } from "../text/format.ts";
import { getOwnValue } from "../text/lookup.ts";
import { MemberCard, type MemberProps } from "./member_card.tsx";
import { formatStat, listGear } from "./summary.tsx";

export function SoldierCard(props: MemberProps) {
  const { crewBook, member, profile, memberValidation, onChange } = props;
  const role = getOwnValue(crewBook.roles, member.role), { gear = [] } = member;
  const otherGear = gear.filter((name) => name !== "carbine" && name !== "shotgun");
  const { name, robot, constitution, level, experience, injuries } = member;
  const plainMember = { name, role: member.role, robot, constitution, level, experience, injuries };
  const unknownRoleTag = `${member.cost ? `${member.cost} cr · not` : "Not"} in the book`;
  return (
    <MemberCard {...props} tag={role ? formatPrice(role) : unknownRoleTag} isRemovable>
      <p class="hint">{profile && capitalizeText(listGear(profile).join(" · "))}</p>
      <div class="row option-group">
        <Checkbox
          label="Robot"
          value={!!robot}
          onChange={(robot) => onChange({ ...member, robot })}
        />
        {role?.gear.includes("carbine") && (
          <Checkbox
            label="Shotgun for carbine"
            value={gear.includes("shotgun")}
            onChange={(hasShotgun) =>
              onChange({ ...member, gear: hasShotgun ? [...otherGear, "shotgun"] : otherGear })}
          />
        )}
      </div>
      {role && !!(memberValidation?.faults.length || memberValidation?.remarks.length) && (
        <Button onClick={() => onChange(plainMember)}>
          Make it a plain {member.role.toLowerCase()}
        </Button>
      )}
    </MemberCard>
  );
}

export function SoldierRoleList(
  { crewBook, onHire }: { crewBook: CrewBook; onHire(role: string): void },
) {
  const soldierRoles = Object.entries(crewBook.roles).filter(([, { rank }]) => rank === "soldier");
  return (
    <ul class="soldier-role-list" aria-label="For hire">
      {soldierRoles.map(([name, role]) => (
        <li key={name}>
          <button type="button" onClick={() => onHire(name)}>
            <b>
              <span class="visually-hidden">Hire</span> {name}
            </b>
            <span>{formatPrice(role)}</span>
            <small>{formatStatLine(role)}</small>
            <small>{capitalizeText([...role.traits, ...role.gear].join(", "))}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}

function formatPrice({ credits, specialist }: CrewRole): string {
  return `${credits ? `${credits} cr` : "Free"}${specialist ? " · specialist" : ""}`;
}

function formatStatLine({ line: statValues }: CrewRole): string {
  return STATS.map((stat, index) =>
    `${stat[0].toUpperCase()}${formatStat(stat, statValues[index])}`
  ).join(" ");
}
