/** Fields for the pending command's options: weapon, extra targets, called shot, group members. */

import { Checkbox, Select } from "../components/fields.tsx";
import { ScrollLink } from "../components/scroll_link.tsx";
import { BODY_AREAS, BodyOutline } from "../crews/wound_diagram.tsx";
import {
  type ActivateGroup,
  type Area,
  CALLED_SHOT_SYSTEMS,
  type Command,
  type Figure,
  type Shoot,
  type Throw,
} from "../protocol/messages.ts";
import { getAimPoint, isAreaCommand } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import { isSameSide } from "../store/sides.ts";
import { needsTargetList } from "../store/targeting.ts";
import { capitalizeText, splitIdentifier } from "../text/format.ts";
import { getGroupName, groupActions } from "./action_groups.ts";
import { AttackModifiers } from "./attack_modifiers.tsx";
import { CommandLinks } from "./command_links.tsx";
import { FigureChecklist, formatNameAndSide } from "./figure_checklist.tsx";

const COMMAND_OPTIONS_ID = "command-options";

/** Scrolls to `CommandOptions`, which follow the odds and may be out of view. */
export function OptionsLink() {
  const { table } = useUi().displayedState.value;
  return (
    <span class="options-link">
      <ScrollLink targetId={COMMAND_OPTIONS_ID}>{table ? "Options" : "Modifiers"}</ScrollLink>
    </span>
  );
}

export function CommandOptions({ command }: { command: Command }) {
  const ui = useUi(), { selection } = ui, { table, figures, options } = ui.displayedState.value;
  // A ticked figure stays listed after it falls, so that it can be unticked.
  const listChoosableFigures = (tickedIds: string[] = []) =>
    Object.values(figures).filter(({ id, status }) =>
      status === "standing" || tickedIds.includes(id)
    );
  const isShot = command.type === "Shoot";
  const isAttack = isShot || command.type === "Fight" || isAreaCommand(command);
  // Only the preview reports whether a power makes an attack.
  const powerAttack = command.type === "UsePower" && selection.latestPreview.value?.attack;
  return (
    <div id={COMMAND_OPTIONS_ID} class="command-options">
      {command.type !== "UsePower" && getAimPoint(command) && <SuggestedPoints command={command} />}
      {(isShot || command.type === "Throw") && <WeaponSelect attack={command} />}
      {isShot && <SecondShotSelect shot={command} />}
      {isShot && CALLED_SHOT_SYSTEMS.includes(options.system.type) && (
        <CalledShotField shot={command} />
      )}
      {command.type === "ActivateGroup" && <GroupMemberChecklist group={command} />}
      {isAreaCommand(command) && needsTargetList(ui, command) && (
        <FigureChecklist
          label="Who is caught"
          figures={listChoosableFigures(command.targets)}
          value={command.targets ?? []}
          onChange={(targets) => selection.pendingCommand.value = { ...command, targets }}
        />
      )}
      {!table && command.type === "Throw" && (
        <Checkbox
          label="The point is unseen"
          value={command.unseen ?? false}
          onChange={(unseen) => selection.pendingCommand.value = { ...command, unseen }}
        />
      )}
      {!table && (isAttack || powerAttack) && <AttackModifiers attack={command} />}
      {!table && (isShot || powerAttack) && (
        <details>
          <summary>Into a melee</summary>
          <FigureChecklist
            label="Who else is in it"
            figures={listChoosableFigures(isShot ? command.among : command.targets).filter((
              { id },
            ) => id !== command.figure && id !== command.target)}
            value={(isShot ? command.among : command.targets) ?? []}
            onChange={(ids) =>
              selection.pendingCommand.value = {
                ...command,
                [isShot ? "among" : "targets"]: ids,
              }}
          />
        </details>
      )}
    </div>
  );
}

function SuggestedPoints({ command }: { command: Command }) {
  const { selection } = useUi();
  const suggestions = groupActions(selection.figureActions.value).get(getGroupName(command)) ?? [];
  if (suggestions.length < 2) return null;
  return (
    <div class="row alternative-actions" role="group" aria-label="Suggested points">
      <CommandLinks commands={suggestions} />
    </div>
  );
}

function WeaponSelect({ attack }: { attack: Shoot | Throw }) {
  const { selection, displayedState } = useUi();
  const projectileKind = attack.type === "Shoot" ? "shot" : "grenade";
  const weapons = displayedState.value.figures[attack.figure].profile.weapons
    .filter(({ range, fires }) => range > 0 && fires === projectileKind);
  if (weapons.length < 2) return null;
  return (
    <Select
      label="Weapon"
      value={attack.weapon ?? null}
      options={[
        { value: null, name: "The best" },
        ...weapons.map(({ name }) => ({ value: name, name: capitalizeText(name) })),
      ]}
      onChange={(weapon) => selection.pendingCommand.value = { ...attack, weapon }}
    />
  );
}

/** On a table, the server lists the legal target pairs. In open play, the player judges range. */
function SecondShotSelect({ shot }: { shot: Shoot }) {
  const { selection, displayedState } = useUi(), state = displayedState.value;
  const targetPairs = selection.figureActions.value.flatMap(({ command }) =>
    command.type === "Shoot" && command.second ? [[command.target, command.second]] : []
  ).filter((pair) => pair.includes(shot.target));
  if (targetPairs.length === 0 && !shot.second) return null;
  const { seat } = state.figures[shot.figure];
  const isLegalTarget = (figure: Figure) =>
    state.table
      ? targetPairs.flat().includes(figure.id)
      : figure.status === "standing" && !isSameSide(state, seat, figure.seat);
  // The chosen target stays listed after it becomes illegal, and the preview says why.
  const secondTargets = Object.values(state.figures).filter((figure) =>
    figure.id !== shot.target && (figure.id === shot.second || isLegalTarget(figure))
  );
  return (
    <Select
      label="Second shot"
      value={shot.second ?? null}
      options={[
        { value: null, name: "None" },
        { value: shot.target, name: "The same target" },
        ...secondTargets.map((figure) => ({ value: figure.id, name: formatNameAndSide(figure) })),
      ]}
      onChange={(secondTargetId) =>
        selection.pendingCommand.value = { ...shot, second: secondTargetId }}
    />
  );
}

function CalledShotField({ shot }: { shot: Shoot }) {
  const { selection, displayedState } = useUi();
  const { wounds, injuries } = displayedState.value.figures[shot.target];
  const setCalledArea = (calledArea: Area | null) =>
    selection.pendingCommand.value = { ...shot, called: calledArea };
  const formatAreaLabel = (area: Area) =>
    capitalizeText(splitIdentifier(area)) +
    (wounds.some((wound) => wound.area === area) ? " (disabled)" : "");
  return (
    <div class="wound-diagram called-shot-field">
      <BodyOutline
        label="The target's body"
        wounds={wounds}
        injuries={injuries}
        selectedArea={shot.called}
        onSelect={(area) => setCalledArea(area === shot.called ? null : area)}
      />
      <div>
        <Select
          label="Called shot"
          value={shot.called ?? null}
          options={[
            { value: null, name: "Anywhere" },
            ...BODY_AREAS.map((area) => ({ value: area, name: formatAreaLabel(area) })),
          ]}
          onChange={setCalledArea}
        />
        <p class="hint">Pick a part to aim at. The odds follow.</p>
      </div>
    </div>
  );
}

function GroupMemberChecklist({ group }: { group: ActivateGroup }) {
  const { selection, displayedState, actionableFigureIds } = useUi();
  const listedIds = new Set([...actionableFigureIds.value, ...group.soldiers]);
  return (
    <FigureChecklist
      label="Who goes too. All move first, and then all act"
      figures={[...listedIds].filter((id) => id !== group.figure).map((id) =>
        displayedState.value.figures[id]
      )}
      value={group.soldiers}
      onChange={(soldiers) => selection.pendingCommand.value = { ...group, soldiers }}
    />
  );
}
