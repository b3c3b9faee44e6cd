/** The printable crew sheet, visible only in print media. */

import type {
  CrewFile,
  CrewMember,
  CrewValidationResult,
  Profile,
  Weapon,
} from "../protocol/messages.ts";
import { capitalizeText, formatInches, formatSigned } from "../text/format.ts";
import { describeCampaignRecord, listMembers } from "./crew_edits.ts";
import { FigureTitle, IssueList, StatLine } from "./summary.tsx";

export function PrintSheet(
  { crew, validation }: { crew: CrewFile; validation: CrewValidationResult },
) {
  const { sheet, used, allowance } = validation;
  return (
    <article class="print-sheet">
      <header class="row justify-between">
        <h1>{sheet.name}</h1>
        <p>{used.credits} of {allowance.credits} credits</p>
      </header>
      {listMembers(crew).map((member, index) => (
        <PrintedFigure key={index} member={member} profile={sheet.profiles[index]} />
      ))}
      <IssueList title="Needs the GM's permission" issues={sheet.faults} />
      <IssueList title="Also note" issues={sheet.remarks} />
    </article>
  );
}

function PrintedFigure({ member, profile }: { member: CrewMember; profile: Profile }) {
  const campaignRecord = describeCampaignRecord(member);
  const { health, weapons, gear, powers } = profile;
  return (
    <section>
      <h3>
        <FigureTitle {...profile} />
      </h3>
      <StatLine profile={profile} />
      <div class="health-boxes">
        {Array.from({ length: health }, (_, index) => <span key={index}>{health - index}</span>)}
      </div>
      <p>{capitalizeText([...weapons.map(describeWeapon), ...gear].join(" · "))}</p>
      {campaignRecord && <p>{campaignRecord}</p>}
      {powers.map(({ name, activation, strain, about: description }) => (
        <p key={name}>
          <b>{name} {activation}+{strain > 0 && `, strain ${strain}`}.</b> {description}
        </p>
      ))}
    </section>
  );
}

function describeWeapon({ name, range, damage }: Weapon): string {
  return [name, range && formatInches(range), damage && formatSigned(damage)].filter(Boolean).join(
    "\u00a0",
  );
}
