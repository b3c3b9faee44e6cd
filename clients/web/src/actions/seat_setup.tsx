/** A seat's setup controls: player name, crew choice, deployment and the Ready button. */

import { useSignal } from "@preact/signals";
import { CustomCrewPicker } from "../builder/crew_picker.tsx";
import { useFieldedCrew } from "../builder/fielded_crew.ts";
import { Button } from "../components/button.tsx";
import { ConfirmedSelect } from "../components/confirmed_select.tsx";
import { Form, TextField } from "../components/fields.tsx";
import { useQuery } from "../components/use_query.ts";
import { FigureIcon } from "../crews/figure_badge.tsx";
import { MAX_PLAYER_NAME_LENGTH } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import { findFigureToDeploy } from "../store/deployment.ts";
import { getPlayerName } from "../text/format.ts";
import { Objective } from "./objective.tsx";
import { PregamePowers } from "./pregame_powers.tsx";
import { TurnControls } from "./turn_controls.tsx";

export function SeatSetup({ seat }: { seat: string }) {
  const match = useMatch(), ui = useUi();
  const { crews, table } = ui.displayedState.value;
  const legalCommandTypes = ui.selection.legalActions.value?.actions.map(({ type }) => type) ?? [];
  const unreadyPlayerNames = Object.keys(crews).filter((crewSeat) => !crews[crewSeat].ready)
    .map((crewSeat) => getPlayerName(match.replica.room.value, crewSeat));
  const needsApproval = crews[seat].faults.length > 0 && !crews[seat].allowed &&
    !legalCommandTypes.includes("Deploy");
  const [nextCommandType, label] = legalCommandTypes.includes("Deploy")
    ? ["Deploy" as const, "Deploy for me"]
    : ["Ready" as const, "Ready"];

  return (
    <>
      {match.ownSeat && <NameField />}
      {crews[seat].ready
        ? <p>You are ready. Waiting for {unreadyPlayerNames.join(" and ")}.</p>
        : (
          <>
            {match.ownSeat && <FieldedCrewSelect seat={seat} />}
            {match.ownSeat && <CustomCrewPicker />}
            {table && <DeploymentControls seat={seat} />}
            <PregamePowers seat={seat} />
          </>
        )}
      {table && <Objective />}
      <TurnControls />{" "}
      {!crews[seat].ready && ui.selection.legalActions.value && (
        <div class="row submit-bar">
          <Button
            variant="primary"
            isDisabled={!ui.canSendCommand.value || needsApproval}
            onClick={() => ui.confirmation.submitCommand({ type: nextCommandType }, label)}
          >
            {needsApproval ? "Needs the GM's permission" : label}
          </Button>
        </div>
      )}
    </>
  );
}

export function NameField() {
  const match = useMatch();
  const savedName = match.replica.room.value.names[match.role] ?? "";
  const editedName = useSignal<string | null>(null);

  async function saveName() {
    const name = editedName.value?.trim();
    if (name && name !== savedName) await match.sendWrite({ type: "TakeName", name }, "Name");
    if (editedName.value?.trim() === name) editedName.value = null;
  }

  return (
    <Form onSubmit={saveName}>
      <TextField
        label="Your name"
        placeholder="Optional"
        maxLength={MAX_PLAYER_NAME_LENGTH}
        value={editedName.value ?? savedName}
        onChange={(name) => editedName.value = name}
        onBlur={saveName}
      />
    </Form>
  );
}

function FieldedCrewSelect({ seat }: { seat: string }) {
  const match = useMatch(), ui = useUi(), fieldedCrew = useFieldedCrew(match);
  const catalogue = useQuery(match.connection, { type: "GetCatalogue" }, "Catalogue");
  const { name } = ui.displayedState.value.crews[seat];
  const stockOptions = Object.entries(catalogue?.crews ?? {})
    .map(([value, stockCrew]) => ({ value, name: stockCrew.name }));
  const stockOption = stockOptions.find(({ value }) => value === fieldedCrew?.stock);
  const ownOption = { value: "", name: fieldedCrew && catalogue ? `${name} (your own)` : name };
  return (
    <div>
      <ConfirmedSelect
        label="Your crew"
        options={stockOption ? stockOptions : [ownOption, ...stockOptions]}
        value={stockOption?.value ?? ""}
        onChange={(crew) =>
          ui.submitRequest(
            { type: "ChooseCrew", epoch: match.replica.epoch.peek(), crew },
            "Choose a crew",
          )}
      />
      <p class="hint">{fieldedCrew?.crew.about}</p>
    </div>
  );
}

function DeploymentControls({ seat }: { seat: string }) {
  const ui = useUi();
  const crewFigures = Object.values(ui.displayedState.value.figures).filter((figure) =>
    figure.seat === seat
  );
  const nextFigure = findFigureToDeploy(ui);
  return (
    <div class="stack">
      <p aria-live="polite">
        {nextFigure
          ? (
            <>
              Pick a place in the {seat} zone for <strong>{nextFigure.profile.name}</strong>.
            </>
          )
          : "Your crew is on the table. Drag anyone to move them."}
      </p>
      <div class="figure-picker" role="group" aria-label="Figures to deploy">
        {crewFigures.map((figure) => (
          <Button
            key={figure.id}
            isPressed={figure === nextFigure}
            onClick={() => ui.selection.selectFigure(figure.id)}
          >
            <FigureIcon figure={figure} /> {figure.profile.name}
            {figure.at && <span role="img" aria-label="placed">✓</span>}
          </Button>
        ))}
      </div>
    </div>
  );
}
