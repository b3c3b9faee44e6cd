/** The new match form: seats, damage system, mode, table, house rules and webhook. */

import type { ReadonlySignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { reportIfDismissed } from "../components/dismissed_form.ts";
import { Checkbox, Form, type Option, RadioCards, Select } from "../components/fields.tsx";
import { SideMarker } from "../components/side_marker.tsx";
import { CustomTableField } from "../editor/custom_table_field.tsx";
import { TableEditor } from "../editor/editor.tsx";
import {
  chosenDraftId,
  closeEditor,
  isEditorOpen,
  tableDrafts,
  useChosenPlan,
} from "../editor/table_drafts.ts";
import type { Connection } from "../protocol/connection.ts";
import {
  type Catalogue,
  type SeatPlan,
  SEATS,
  type Settings,
  type Tokens,
} from "../protocol/messages.ts";
import { RefusalError, requireRefusal } from "../protocol/refusal.ts";
import { capitalizeText } from "../text/format.ts";
import { HouseRulesField } from "./house_rules.tsx";
import type { MatchFormStore } from "./match_form_store.ts";
import { requestMatch } from "./match_request.ts";
import { RoundLimitField } from "./round_limit_field.tsx";
import { WebhookField } from "./webhook.tsx";

const MIN_COMPETITIVE_SEATS = 2;

const MODE_OPTIONS: Option<Settings["mode"]>[] = [
  {
    value: "refereed",
    name: "Refereed",
    description: "A table on screen, with every rule enforced.",
  },
  {
    value: "open",
    name: "Open play",
    description: "No map. You name the modifiers, and the server rolls and keeps the record.",
  },
];
const PLAYER_OPTIONS = [{ value: false, name: "A person" }, { value: true, name: "The bot" }];

interface MatchFormProps {
  connection: Connection;
  catalogue: Catalogue;
  formStore: MatchFormStore;
  isOpen: ReadonlySignal<boolean>;
  onCreated(tokens: Tokens): void;
}

export function MatchForm(
  { connection, catalogue, formStore, isOpen, onCreated }: MatchFormProps,
) {
  const crewOptions = Object.entries(catalogue.crews).map(([value, { name }]) => ({ value, name }));
  const tableOptions = Object.entries(catalogue.tables)
    .map(([value, { table, about, seats }]) => ({
      value,
      // Strip the seed from a random table's name, because the match will use a different seed.
      name: table.name.replace(/ \d+$/, ""),
      description: `${about} ${seats[0]} to ${seats.at(-1)} seats.`,
    }));
  const systemOptions = Object.entries(catalogue.systems)
    .map(([value, about]) => ({ value, name: capitalizeText(value), description: about }));
  const buildSeatPlan = (index: number): SeatPlan => ({
    crew: crewOptions[index % crewOptions.length].value,
    bot: false,
  });

  const { importer, webhookUrl, refusalMessage } = formStore;
  const changedSettings = formStore.changedSettings.value;
  const {
    system = systemOptions[0].value,
    mode = "refereed",
    typed_dice = false,
    round_limit = 10,
  } = changedSettings;
  const houseRules = changedSettings.house_rules ?? "";
  const table = changedSettings.table ?? (chosenDraftId.value ? null : tableOptions[0].value);
  const minSeatCount = getMinSeatCount();
  const seats = Array.from(
    { length: Math.max(changedSettings.seats?.length ?? MIN_COMPETITIVE_SEATS, minSeatCount) },
    (_, index) => changedSettings.seats?.[index] ?? buildSeatPlan(index),
  );
  const customPlan = useChosenPlan();
  const isCustomTableSelected = mode === "refereed" && !table;
  const selectedPlan = isCustomTableSelected ? customPlan : null;
  const customTableOption = customPlan &&
    { value: null, name: customPlan.name.trim() || "Your own table" };
  const updateSettings = (changes: Settings) => formStore.updateSettings(changes);

  function getMinSeatCount(): number {
    if (mode === "open") return MIN_COMPETITIVE_SEATS;
    if (table) return catalogue.tables[table]?.seats[0] ?? MIN_COMPETITIVE_SEATS;
    return tableDrafts.value.value.goal ? 1 : MIN_COMPETITIVE_SEATS;
  }

  // Keep the form open until the match is created, so that a refusal does not discard the input.
  async function handleSubmit() {
    if (connection.pendingRequests.value.length) return;
    if (mode === "refereed" && !importer.allowSubmission()) return;
    // Until its draft has loaded, a custom table would be submitted as the default table.
    if (isCustomTableSelected && !selectedPlan) return;
    const request = {
      type: "CreateMatch" as const,
      settings: {
        ...changedSettings,
        seats,
        system,
        mode,
        table: mode === "refereed" ? table : null,
      },
      webhook: webhookUrl.value.trim() || null,
    };
    const pendingResponse = requestMatch(connection, request, selectedPlan);
    const result = await reportIfDismissed("Create the match", isOpen, pendingResponse).catch(
      requireRefusal,
    );
    if (result instanceof RefusalError) refusalMessage.value = result.message;
    else {
      formStore.resetInput();
      onCreated(result.tokens);
    }
  }

  const updateSeat = (index: number, changes: SeatPlan) =>
    updateSettings({ seats: seats.with(index, { ...seats[index], ...changes }) });

  const form = (
    <Form onSubmit={handleSubmit}>
      {seats.map((seatPlan, index) => (
        <div key={index} class="seat-fields">
          <SideMarker seat={SEATS[index]} />
          <Select
            label={`${capitalizeText(SEATS[index])} crew`}
            options={crewOptions}
            value={seatPlan.crew ?? ""}
            onChange={(crew) => updateSeat(index, { crew })}
          />
          <Select
            label={`${capitalizeText(SEATS[index])} is played by`}
            options={PLAYER_OPTIONS}
            value={seatPlan.bot ?? false}
            onChange={(bot) => updateSeat(index, { bot })}
          />
        </div>
      ))}
      <div class="row">
        <Button
          icon="plus"
          isDisabled={seats.length === SEATS.length}
          onClick={() => updateSettings({ seats: [...seats, buildSeatPlan(seats.length)] })}
        >
          Add a seat
        </Button>
        <Button
          icon="minus"
          isDisabled={seats.length === minSeatCount}
          onClick={() => updateSettings({ seats: seats.slice(0, -1) })}
        >
          Remove a seat
        </Button>
      </div>
      <RadioCards
        label="Damage system"
        options={systemOptions}
        value={system}
        onChange={(system) => updateSettings({ system })}
      />
      <RadioCards
        label="Way to play"
        options={MODE_OPTIONS}
        value={mode}
        onChange={(mode) => updateSettings({ mode })}
      />
      {mode === "refereed" && (
        <RadioCards
          label="Table"
          options={customTableOption ? [...tableOptions, customTableOption] : tableOptions}
          value={table}
          onChange={(table) => formStore.selectTable(table)}
        />
      )}
      {mode === "refereed" && (
        <CustomTableField
          connection={connection}
          plan={selectedPlan}
          seatCount={seats.length}
          importer={importer}
        />
      )}
      <div class="row justify-between">
        <Checkbox
          label="We roll real dice and type them in"
          value={typed_dice}
          onChange={(typed_dice) => updateSettings({ typed_dice })}
        />
        <RoundLimitField
          connection={connection}
          houseRules={houseRules}
          value={round_limit}
          onChange={(round_limit) => updateSettings({ round_limit })}
        />
      </div>
      <HouseRulesField
        value={houseRules}
        isRefused={refusalMessage.value !== null}
        onChange={(house_rules) => updateSettings({ house_rules })}
      />
      <WebhookField
        label="Discord or Slack webhook, for turn alerts (optional)"
        value={webhookUrl.value}
        onChange={(url) => {
          webhookUrl.value = url;
          refusalMessage.value = null;
        }}
      />
      <div class="row submit-bar">
        {refusalMessage.value && <p class="error-message" role="alert">{refusalMessage.value}</p>}
        <Button variant="primary">Create the match</Button>
      </div>
    </Form>
  );
  // Render the editor outside `form`: Enter in one of its fields would otherwise submit the form.
  return (
    <>
      {form}
      {isEditorOpen.value && (
        <TableEditor
          connection={connection}
          catalogue={catalogue}
          seatCount={seats.length}
          onSubmit={() => {
            formStore.selectOpenDraft();
            closeEditor();
          }}
        />
      )}
    </>
  );
}
