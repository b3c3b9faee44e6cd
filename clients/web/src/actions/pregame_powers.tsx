/** Controls for preparing powers during setup. They are optional, so they start collapsed. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { Select } from "../components/fields.tsx";
import { useQuery } from "../components/use_query.ts";
import type { UsePower } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import { formatPercent } from "../text/format.ts";

interface PowerOption {
  command: UsePower;
  label: string;
}

export function PregamePowers({ seat }: { seat: string }) {
  const { selection, displayedState } = useUi(),
    { crews, figures } = displayedState.value,
    { prepared: preparedPowers } = crews[seat];
  // The controls request previews, so they are mounted only while they are shown.
  const [isOpen, setIsOpen] = useState(false), detailsRef = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (isOpen) detailsRef.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  const { actions = [], labels = [] } = selection.legalActions.value ?? {};
  // `legalActions` can be one step stale and refer to a crew that has just been replaced.
  const powerOptions = actions
    .flatMap((command, index) =>
      command.type === "UsePower" ? [{ command, label: labels[index] }] : []
    )
    .filter(({ command }) =>
      figures[command.figure]?.profile.powers.some((power) => power.name === command.power)
    );
  if (powerOptions.length + preparedPowers.length === 0) return null;
  return (
    <details
      class="pregame-powers"
      ref={detailsRef}
      open={isOpen}
      onToggle={({ currentTarget: details }) => setIsOpen(details.open)}
    >
      <summary>
        Powers before the game ({preparedPowers.length
          ? `${preparedPowers.length} prepared`
          : "optional"})
      </summary>
      <div class="stack">
        <p class="hint">They cost no action, and are rolled for when every crew is ready.</p>
        {isOpen &&
          preparedPowers.map((command) => (
            <PreparedPower key={getPowerKey(command)} command={command} />
          ))}
        {isOpen && powerOptions.length > 0 && <PowerPicker powerOptions={powerOptions} />}
      </div>
    </details>
  );
}

function getPowerKey({ figure, power }: UsePower): string {
  return `${figure} ${power}`;
}

function usePreview(command: UsePower) {
  const { connection } = useMatch(), { seat } = useUi();
  return useQuery(connection, { type: "GetPreview", command, seat }, "Previewed")?.preview;
}

function PreparedPower({ command }: { command: UsePower }) {
  const ui = useUi(), { figure, power } = command;
  const label = usePreview(command)?.label ?? power;
  return (
    <div class="row justify-between" role="group" aria-label={`Prepared: ${power}`}>
      <p>
        <b>{ui.displayedState.value.figures[figure].profile.name}:</b> {label}
      </p>
      <Button
        variant="link"
        isDisabled={!ui.canSendCommand.value}
        onClick={() => ui.sendCommand({ type: "Forgo", figure, power }, `Forgo ${power}`)}
      >
        Forgo
      </Button>
    </div>
  );
}

function PowerPicker({ powerOptions }: { powerOptions: PowerOption[] }) {
  const ui = useUi(), { figures } = ui.displayedState.value;
  const selection = useSignal({ key: "", index: 0 });
  const powers = new Map(powerOptions.map(({ command }) => [getPowerKey(command), command]));
  const key = powers.has(selection.value.key)
    ? selection.value.key
    : getPowerKey(powerOptions[0].command);
  const uses = powerOptions.filter(({ command }) => getPowerKey(command) === key);
  const index = key === selection.value.key && uses[selection.value.index]
    ? selection.value.index
    : 0;
  const { command, label } = uses[index], preview = usePreview(command);
  return (
    <>
      <Select
        label="Power"
        value={key}
        options={[...powers].map(([value, { figure, power }]) => ({
          value,
          name: `${figures[figure].profile.name}: ${power}`,
        }))}
        onChange={(key) => selection.value = { key, index: 0 }}
      />
      {uses.length > 1 && (
        <Select
          label="Use"
          value={index}
          options={uses.map(({ label }, value) => ({ value, name: label }))}
          onChange={(index) => selection.value = { key, index }}
        />
      )}
      <div class="row justify-between">
        <p aria-live="polite">
          {preview?.about} {preview?.roll && <b>{formatPercent(preview.roll.chance)} to work.</b>}
        </p>
        <Button
          isDisabled={!ui.canSendCommand.value}
          onClick={() => ui.sendCommand(command, label)}
        >
          Prepare
        </Button>
      </div>
    </>
  );
}
