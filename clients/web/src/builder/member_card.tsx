/** The card layout and form controls shared by the builder's leader and soldier cards. */

import type { ComponentChildren } from "preact";
import { Button } from "../components/button.tsx";
import { ConfirmedSelect } from "../components/confirmed_select.tsx";
import { Select, TextField } from "../components/fields.tsx";
import { IconButton } from "../components/icon.tsx";
import {
  type CrewBook,
  type CrewMember,
  MAX_LABEL_LENGTH,
  type MemberValidationResult,
  type NameSuggestion,
  type Profile,
  STATS,
} from "../protocol/messages.ts";
import { capitalizeText, formatSigned } from "../text/format.ts";
import { getOwnValue } from "../text/lookup.ts";
import { describeCampaignRecord } from "./crew_edits.ts";
import { SuggestionButtons } from "./suggestions.tsx";
import { StatLine } from "./summary.tsx";

const CONSTITUTION_OPTIONS = [
  { value: null, name: "The usual" },
  ...[-3, -2, -1, 0, 1, 2, 3].map((value) => ({ value, name: formatSigned(value) })),
];

export interface MemberProps {
  crewBook: CrewBook;
  member: CrewMember;
  /** `profile` and `memberValidation` are undefined until the server has validated the crew. */
  profile?: Profile;
  memberValidation?: MemberValidationResult;
  /** False while they describe the crew before its latest edit. */
  isChecked: boolean;
  /** Consecutive changes with one `typedField` undo together. */
  onChange(member: CrewMember | null, typedField?: keyof CrewMember): void;
  onAcceptSuggestion(suggestion: NameSuggestion): void;
}

interface MemberCardProps extends MemberProps {
  tag: string;
  isRemovable: boolean;
  children: ComponentChildren;
}

export function MemberCard(props: MemberCardProps) {
  const { crewBook, member, profile, memberValidation, onChange, tag, isRemovable } = props;
  const isKnownRole = !!getOwnValue(crewBook.roles, member.role);
  const roleNames = [...(isKnownRole ? [] : [member.role]), ...Object.keys(crewBook.roles)];
  const campaignRecord = describeCampaignRecord(member);
  const hasStatOverrides = STATS.some((stat) => member[stat as keyof CrewMember] != null) ||
    Object.keys(member.numbers ?? {}).length > 0;
  const clearedOverrides = {
    ...Object.fromEntries(STATS.map((stat) => [stat, null])),
    numbers: {},
  };
  return (
    <section class="member-card stack" aria-label={member.role}>
      <header class="row">
        <h3>{member.role}</h3>
        <small>{tag}</small>
        {isRemovable && (
          <IconButton
            icon="trash"
            label={`Remove ${profile?.name ?? member.role}`}
            onClick={() => onChange(null)}
          />
        )}
      </header>
      <StatLine profile={profile} />
      {campaignRecord && <p>{campaignRecord}</p>}
      <div class="member-fields">
        <TextField
          label="Name"
          placeholder={member.role}
          maxLength={MAX_LABEL_LENGTH}
          value={member.name}
          onChange={(name) => onChange({ ...member, name }, "name")}
        />
        <ConfirmedSelect
          label="Role"
          options={roleNames.map((name) => ({ value: name, name }))}
          value={member.role}
          onChange={(role) => onChange({ ...member, role })}
        />
        <Select
          label="Constitution"
          options={CONSTITUTION_OPTIONS}
          value={member.constitution ?? null}
          onChange={(constitution) => onChange({ ...member, constitution })}
        />
      </div>
      {props.children}
      {memberValidation && memberValidation.faults.length > 0 && (
        <ul class="issue-list" data-has-errors>
          {memberValidation.faults.map((fault) => <li key={fault}>{fault}</li>)}
        </ul>
      )}
      <SuggestionButtons
        suggestions={memberValidation?.suggestions ?? []}
        isDisabled={!props.isChecked}
        onAccept={props.onAcceptSuggestion}
      />
      {isKnownRole && hasStatOverrides && (
        <Button onClick={() => onChange({ ...member, ...clearedOverrides })}>
          Use the book's numbers
        </Button>
      )}
    </section>
  );
}

/** A list of `names`, each with a remove button. */
export function ChipList({ names, onRemove }: { names: string[]; onRemove(index: number): void }) {
  return (
    <ul class="row chip-list">
      {names.map((name, index) => (
        <li key={index}>
          {capitalizeText(name)}
          <IconButton icon="close" label={`Remove ${name}`} onClick={() => onRemove(index)} />
        </li>
      ))}
    </ul>
  );
}
