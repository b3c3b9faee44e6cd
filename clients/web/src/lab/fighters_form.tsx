/** The lab's form for the attacker's and the target's stats, with presets from figure profiles. */

import { useSignal } from "@preact/signals";
import { ConfirmedSelect } from "../components/confirmed_select.tsx";
import { Checkbox, type Option, Select } from "../components/fields.tsx";
import { NumberField } from "../components/number_field.tsx";
import { BODY_AREAS } from "../crews/wound_diagram.tsx";
import { type DuelConfig, MAX_LAB_HEALTH, type Profile } from "../protocol/messages.ts";
import { capitalizeText, splitIdentifier } from "../text/format.ts";

/** These match the protocol's limits on `DuelConfig`. */
const MAX_STAT = 30, MAX_ARMOUR_OR_DIE = 100;

type NumericFighterKey = {
  [TKey in keyof DuelConfig]: DuelConfig[TKey] extends number ? TKey : never;
}[keyof DuelConfig];
type Preset = Option<Partial<DuelConfig>>;

interface FightersFormProps {
  /** The profiles that are offered as presets. */
  profiles: Profile[];
  value: DuelConfig;
  onChange(fighters: DuelConfig): void;
}

export function FightersForm({ profiles, value, onChange }: FightersFormProps) {
  // Applying a preset remounts the fields, to discard invalid text even where a value is unchanged.
  const presetRevision = useSignal(0);
  const updateFighters = (changes: Partial<DuelConfig>) => onChange({ ...value, ...changes });
  const applyPreset = (changes: Partial<DuelConfig>) => {
    updateFighters(changes);
    presetRevision.value++;
  };
  const renderNumberField = (
    label: string,
    key: NumericFighterKey,
    min = -MAX_STAT,
    max = MAX_STAT,
  ) => (
    <NumberField
      key={`${key} ${presetRevision.value}`}
      label={label}
      min={min}
      max={max}
      value={value[key]}
      onChange={(statValue) => updateFighters({ [key]: statValue })}
    />
  );
  return (
    <>
      <fieldset class="fighter-fields">
        <legend>Attacker</legend>
        <PresetSelect
          label="Copy an attacker"
          presets={profiles.flatMap(buildAttackerPresets)}
          fighters={value}
          onSelect={applyPreset}
        />
        {renderNumberField(value.melee ? "Fight" : "Shoot", "shoot")}
        {renderNumberField("Damage", "damage")}
        {renderNumberField("Lethality", "lethality")}
        {renderNumberField("Damage die", "die", 2, MAX_ARMOUR_OR_DIE)}
        {!value.melee && (
          <Select
            label="Called shot"
            value={value.called}
            options={[
              { value: null, name: "Anywhere" },
              ...BODY_AREAS.map((area) => ({
                value: area,
                name: capitalizeText(splitIdentifier(area)),
              })),
            ]}
            onChange={(called) => updateFighters({ called })}
          />
        )}
        <Checkbox
          label="In melee"
          value={value.melee}
          onChange={(melee) => updateFighters({ melee, called: null })}
        />
      </fieldset>
      <fieldset class="fighter-fields">
        <legend>Target</legend>
        <PresetSelect
          label="Copy a target"
          presets={profiles.map(buildTargetPreset)}
          fighters={value}
          onSelect={applyPreset}
        />
        {renderNumberField("Fight", "fight")}
        {renderNumberField("Armour", "armour", 0, MAX_ARMOUR_OR_DIE)}
        {renderNumberField("Health", "health", 1, MAX_LAB_HEALTH)}
        {renderNumberField("Cover bonus", "defence")}
        {renderNumberField("Will", "will")}
        {renderNumberField("Constitution", "constitution")}
        <Checkbox
          label="Psychic Shield"
          value={value.psychic_shield}
          onChange={(psychic_shield) => updateFighters({ psychic_shield })}
        />
      </fieldset>
    </>
  );
}

function PresetSelect(
  props: {
    label: string;
    presets: Preset[];
    fighters: DuelConfig;
    onSelect(changes: Partial<DuelConfig>): void;
  },
) {
  const { label, presets, fighters, onSelect } = props;
  const selectedName = useSignal("");
  const uniquePresets = [...new Map(presets.map((preset) => [preset.name, preset])).values()];
  const matchingPresets = uniquePresets.filter(({ value }) =>
    Object.entries(value).every(([key, presetValue]) =>
      fighters[key as keyof DuelConfig] === presetValue
    )
  );
  const displayedPreset = matchingPresets.find(({ name }) => name === selectedName.value) ??
    matchingPresets[0] ?? null;
  return (
    <div class="preset-select">
      <ConfirmedSelect
        label={label}
        value={displayedPreset}
        options={[
          { value: null, name: "Your own numbers" },
          ...uniquePresets.map((preset) => ({ value: preset, name: preset.name })),
        ]}
        onChange={(preset) => {
          selectedName.value = preset?.name ?? "";
          onSelect(preset?.value ?? {});
        }}
      />
    </div>
  );
}

/** Name a soldier by role, as soldiers of one role share stats. Leaders and creatures do not. */
function getPresetName({ name, role, rank }: Profile): string {
  if (role === "Creature") return name;
  return rank === "soldier" ? role : `${role} ${name}`;
}

function buildAttackerPresets(profile: Profile): Preset[] {
  return profile.weapons.filter(({ fires }) => fires === "shot").map((weapon) => {
    const { damage, lethality, die } = weapon, melee = weapon.range === 0;
    const shoot = melee ? profile.fight : profile.shoot;
    return {
      name: `${getPresetName(profile)}, ${weapon.name}`,
      value: { shoot, damage, lethality, die, melee, ...melee && { called: null } },
    };
  });
}

function buildTargetPreset(profile: Profile): Preset {
  const { fight, armour, health, will, constitution } = profile;
  return { name: getPresetName(profile), value: { fight, armour, health, will, constitution } };
}
