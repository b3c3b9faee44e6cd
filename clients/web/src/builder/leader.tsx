/** The crew builder's card for a leader: background, raised stats, powers and gear. */

import { ActionSelect, ConfirmedSelect } from "../components/confirmed_select.tsx";
import { Checkbox } from "../components/fields.tsx";
import { IconButton } from "../components/icon.tsx";
import type { Background, CrewMember } from "../protocol/messages.ts";
import { toggleItem } from "../store/command_targets.ts";
import { capitalizeText, formatCount } from "../text/format.ts";
import { getOwnValue } from "../text/lookup.ts";
import { ChipList, MemberCard, type MemberProps } from "./member_card.tsx";

export function LeaderCard(props: MemberProps & { hasDuplicateRole: boolean }) {
  const { crewBook, member, memberValidation, onChange } = props;
  const { gear = [], raised: raisedStats = [], background = "" } = member;
  const selectedBackground = getOwnValue(crewBook.backgrounds, background);
  const backgroundOptions = [
    ...(selectedBackground ? [] : [{ value: background, name: background || "Choose…" }]),
    ...Object.entries(crewBook.backgrounds).map(([value, definition]) => ({
      value,
      name: `${value} (${formatStatBonuses(definition)})`,
    })),
  ];
  return (
    <MemberCard {...props} tag="Free" isRemovable={props.hasDuplicateRole}>
      <ConfirmedSelect
        label="Background"
        options={backgroundOptions}
        value={background}
        onChange={(background) => onChange({ ...member, background, raised: [] })}
      />
      {selectedBackground && (
        <fieldset class="row option-group">
          <legend>Choose {selectedBackground.choose} to raise</legend>
          {[...new Set([...selectedBackground.among, ...raisedStats])].map((stat) => (
            <Checkbox
              key={stat}
              label={capitalizeText(stat)}
              value={raisedStats.includes(stat)}
              onChange={() =>
                onChange({
                  ...member,
                  raised: toggleItem(raisedStats, stat) as CrewMember["raised"],
                })}
            />
          ))}
        </fieldset>
      )}
      <LeaderPowersField {...props} />
      <fieldset class="option-group">
        <legend>
          Gear: {memberValidation?.slots ?? "…"} of {crewBook.roles[member.role].slots}{" "}
          slots. The first knife is free
        </legend>
        <ChipList
          names={gear}
          onRemove={(index) => onChange({ ...member, gear: gear.toSpliced(index, 1) })}
        />
        <ActionSelect
          confirmLabel="Add"
          label="Add gear"
          groups={{
            Gear: Object.entries(crewBook.slots).map((
              [name, slotCount],
            ) => [name, `${capitalizeText(name)} (${formatCount(slotCount, "slot")})`]),
          }}
          onConfirm={(name) => onChange({ ...member, gear: [...gear, name] })}
        />
      </fieldset>
      {member.robot && (
        <Checkbox
          label="Robot"
          value
          onChange={(robot) => onChange({ ...member, robot })}
        />
      )}
    </MemberCard>
  );
}

function formatStatBonuses({ fixed: fixedBonuses }: Background): string {
  return Object.entries(fixedBonuses).map(([stat, bonus]) => `+${bonus} ${capitalizeText(stat)}`)
    .join(", ");
}

function LeaderPowersField({ crewBook, member, profile, onChange }: MemberProps) {
  const { powers = [], honed: honedPowers = [] } = member,
    training = crewBook.roles[member.role].training!;
  const corePowers = getOwnValue(crewBook.backgrounds, member.background)?.core ?? [];
  const listPowerOptions = (isCore: boolean) =>
    Object.values(crewBook.powers)
      .filter(({ name }) => !powers.includes(name) && corePowers.includes(name) === isCore)
      .map(({ name, about: description }): [string, string] => [name, `${name}: ${description}`]);
  const removePower = (name: string) => {
    const excludePower = (names: string[]) => names.filter((otherName) => otherName !== name);
    onChange({ ...member, powers: excludePower(powers), honed: excludePower(honedPowers) });
  };
  return (
    <fieldset class="option-group">
      <legend>
        Powers: {powers.length} of {training.powers}, with {training.core.join(" or ")} core
        {training.honed > 0 && `. Hone ${training.honed} to make them 1 easier`}
      </legend>
      <ul class="selected-powers">
        {[...new Set(powers)].map((name) => {
          const power = profile?.powers.find((profilePower) => profilePower.name === name);
          return (
            <li key={name} aria-label={name}>
              <div>
                <b>{name}</b> {power && `${power.activation}+`}{" "}
                {corePowers.includes(name) && <span class="tag">core</span>}
                <p class="hint">{power?.about} {!!power?.strain && `Strain ${power.strain}.`}</p>
              </div>
              {(training.honed > 0 || honedPowers.includes(name)) && (
                <Checkbox
                  label="Hone"
                  value={honedPowers.includes(name)}
                  onChange={() => onChange({ ...member, honed: toggleItem(honedPowers, name) })}
                />
              )}
              <IconButton icon="close" label={`Remove ${name}`} onClick={() => removePower(name)} />
            </li>
          );
        })}
      </ul>
      <ActionSelect
        confirmLabel="Add"
        label="Add a power"
        groups={{ "Core powers": listPowerOptions(true), "Other powers": listPowerOptions(false) }}
        onConfirm={(name) => onChange({ ...member, powers: [...powers, name] })}
      />
    </fieldset>
  );
}
