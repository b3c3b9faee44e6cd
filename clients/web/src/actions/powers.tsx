/** One button for each of a leader's powers, and the select for the pending power's target. */

import { Select } from "../components/fields.tsx";
import { Icon } from "../components/icon.tsx";
import { ScrollLink } from "../components/scroll_link.tsx";
import type { Command, Power, UsePower } from "../protocol/messages.ts";
import { clearAreaTargets } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import type { LabeledCommand } from "../store/selection.ts";

const POWER_BUTTONS_ID = "power-buttons";

function listPowerUses(actions: LabeledCommand[], powerName: string): LabeledCommand[] {
  return actions.filter(({ command }) =>
    command.type === "UsePower" && command.power === powerName
  );
}

function hasPowerUse(actions: LabeledCommand[]): boolean {
  return actions.some(({ command }) => command.type === "UsePower");
}

/** Scrolls to `PowerButtons`, which follow the other actions and may be out of view. */
export function PowersLink() {
  if (!hasPowerUse(useUi().selection.listedActions.value)) return null;
  return <ScrollLink targetId={POWER_BUTTONS_ID}>Powers</ScrollLink>;
}

export function PowerButtons() {
  const { selection, displayedState } = useUi();
  const figure = displayedState.value.figures[selection.legalActions.value?.figure ?? ""],
    actions = selection.listedActions.value;
  if (!figure || !hasPowerUse(actions)) return null;
  // Build a command even for a power with no legal use, so that its preview shows the refusal.
  const buildPowerCommand = ({ name, variants }: Power): Command =>
    listPowerUses(actions, name)[0]?.command ??
      { type: "UsePower", figure: figure.id, power: name, option: variants?.[0]?.name };
  return (
    <div id={POWER_BUTTONS_ID} class="power-buttons" role="group" aria-label="Powers">
      {figure.profile.powers.map((power) => (
        <button
          key={power.name}
          type="button"
          class="button action-button"
          title={power.about}
          data-usable={listPowerUses(actions, power.name).length > 0}
          onClick={() =>
            selection.pendingCommand.value = clearAreaTargets(buildPowerCommand(power))}
        >
          <span>{power.name}</span>{" "}
          <small>
            {listPowerUses(actions, power.name).length ? `${power.activation}+` : "not now"}
          </small>
          <Icon name="forward" />
        </button>
      ))}
    </div>
  );
}

/** Return a key that is equal for two uses of a power if their labels name the same targets. */
function encodePowerAim({ target, option, other, at, targets = [] }: UsePower): string {
  return JSON.stringify([target, option, other, at, targets]);
}

/** Selects among the legal uses of the pending power: each target, variant and second figure. */
export function PowerUseSelect({ command: pendingCommand }: { command: UsePower }) {
  const { selection } = useUi();
  const uses = listPowerUses(selection.figureActions.value, pendingCommand.power);
  const selectedCommand =
    uses.find(({ command }) =>
      command.type === "UsePower" && encodePowerAim(command) === encodePowerAim(pendingCommand)
    )?.command ?? null;
  if (uses.length < (selectedCommand ? 2 : 1)) return null;
  return (
    <Select
      label="Use"
      value={selectedCommand}
      options={[
        ...selectedCommand ? [] : [{ value: null, name: "As you aim it" }],
        ...uses.map(({ command, label }) => ({ value: command, name: label })),
      ]}
      onChange={(command) => selection.pendingCommand.value = command ?? pendingCommand}
    />
  );
}
