/** The table editor's sidebar: settings for the selected shape, the active tool and the table. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { Checkbox, type Option, Select, TextField } from "../components/fields.tsx";
import { NumberField } from "../components/number_field.tsx";
import {
  type Catalogue,
  INCH,
  MAX_MARKERS,
  MAX_ROUND_LIMIT,
  MAX_SIDE_INCHES,
  MAX_TABLE_NAME_LENGTH,
  MIN_SIDE_INCHES,
  type PlannedLoot,
  SEATS,
  type TerrainKind,
} from "../protocol/messages.ts";
import { TERRAIN_LABELS } from "../table/terrain.tsx";
import { capitalizeText } from "../text/format.ts";
import type { EditorController } from "./editor_controller.ts";
import type { EditorStore } from "./editor_store.ts";
import { convertPlanLengths, getImageCorners } from "./plan_conversion.ts";
import type { Shape } from "./shapes.ts";

const TERRAIN_OPTIONS = Object.entries({ ...TERRAIN_LABELS, door: "Door" })
  .map(([value, name]) => ({ value: value as TerrainKind, name }));
const LOOT_OPTIONS: Option<PlannedLoot["kind"]>[] = [
  { value: "data", name: "Data" },
  { value: "physical", name: "Physical" },
];
const GRID_OPTIONS = [
  { value: 0, name: "Nothing" },
  { value: INCH / 4, name: 'Corners and ¼"' },
  { value: INCH / 2, name: 'Corners and ½"' },
  { value: INCH, name: 'Corners and 1"' },
];
const SEAT_COUNT_OPTIONS = SEATS.map((_, index) => ({ value: index + 1, name: String(index + 1) }));

interface SelectionSettingsProps {
  controller: EditorController;
  catalogue: Catalogue;
}

export function SelectionSettings({ controller, catalogue }: SelectionSettingsProps) {
  const { editorStore } = controller, { selectedShape } = editorStore;
  const creatureOptions = Object.entries(catalogue.creatures).map(([value, name]) => ({
    value,
    name,
  }));
  return (
    <section class="stack" aria-label="In hand">
      {selectedShape
        ? (
          <ShapeSettings
            editorStore={editorStore}
            shape={selectedShape}
            creatureOptions={creatureOptions}
          />
        )
        : <ToolSettings controller={controller} creatureOptions={creatureOptions} />}
    </section>
  );
}

function ToolSettings(
  { controller, creatureOptions }: {
    controller: EditorController;
    creatureOptions: Option<string>[];
  },
) {
  const { name, hint, shapeCategory, finishShape } = controller.activeTool.value;
  const zoneCount = controller.editorStore.displayedPlan.value.zones!.length;
  const seatOptions = SEATS.slice(0, zoneCount + 1).map((seat, value) => ({
    value,
    name: capitalizeText(seat),
  }));
  const bindSignal = <T,>(setting: { value: T }) => ({
    value: setting.value,
    onChange: (value: T) => setting.value = value,
  });
  const nonDoorOptions = TERRAIN_OPTIONS.filter(({ value }) => value !== "door");
  return (
    <>
      <h3>{name}</h3>
      <p class="hint">{hint ?? "Drag between two places, or tap both."}</p>
      <div class="field-pair">
        {shapeCategory === "terrain" && (
          <Select label="Kind" options={nonDoorOptions} {...bindSignal(controller.terrainKind)} />
        )}
        {shapeCategory === "loot" && (
          <Select label="Kind" options={LOOT_OPTIONS} {...bindSignal(controller.lootKind)} />
        )}
        {shapeCategory === "creature" && (
          <Select label="Kind" options={creatureOptions} {...bindSignal(controller.creatureKind)} />
        )}
        {shapeCategory === "zone" && (
          <Select label="For" options={seatOptions} {...bindSignal(controller.zoneSeatIndex)} />
        )}
        <Select label="Snap to" options={GRID_OPTIONS} {...bindSignal(controller.gridSpacing)} />
      </div>
      {finishShape && controller.pendingPoints.value.length > 1 && (
        <Button onClick={finishShape}>Finish the shape</Button>
      )}
    </>
  );
}

interface ShapeSettingsProps {
  editorStore: EditorStore;
  shape: Shape;
  creatureOptions: Option<string>[];
}

function ShapeSettings(
  { editorStore, shape: { listName, index, vertexIndex }, creatureOptions }: ShapeSettingsProps,
) {
  const plan = editorStore.displayedPlan.value;
  function bindField<TItem, TField extends keyof TItem>(item: TItem, field: TField) {
    const handleChange = (value: TItem[TField]) => {
      const items = plan[listName]!.map((otherItem, itemIndex) =>
        itemIndex === index ? { ...item, [field]: value } : otherItem
      );
      editorStore.updatePlan({ [listName]: items }, field === "name" ? field : null);
    };
    return { value: item[field], onChange: handleChange };
  }
  const piece = listName === "terrain" && plan.terrain[index];
  const lootToken = listName === "loot" && plan.loot![index];
  const creature = listName === "creatures" && plan.creatures[index];
  const titles = { terrain: "Terrain", loot: "Loot", creatures: "Creature" };
  return (
    <>
      <div class="row justify-between">
        <h3 aria-live="polite">
          {listName === "zones"
            ? `${capitalizeText(SEATS[index])}'s zone`
            : `${titles[listName]} ${index + 1}`}
        </h3>
        <Button icon="trash" onClick={() => editorStore.removeSelectedShape()}>
          {piece && vertexIndex !== undefined ? "Delete the corner" : "Delete"}
        </Button>
      </div>
      <div class="field-pair">
        {piece && <Select label="Kind" options={TERRAIN_OPTIONS} {...bindField(piece, "kind")} />}
        {piece && (piece.kind === "door"
          ? <Checkbox label="Starts open" {...bindField(piece, "open")} />
          : (
            <TextField
              label="Called"
              maxLength={MAX_TABLE_NAME_LENGTH}
              {...bindField(piece, "name")}
            />
          ))}
        {lootToken && (
          <Select label="Kind" options={LOOT_OPTIONS} {...bindField(lootToken, "kind")} />
        )}
        {creature && (
          <Select label="Kind" options={creatureOptions} {...bindField(creature, "kind")} />
        )}
        {creature && (
          <NumberField
            key={index}
            isDeferred
            label="Comes after round"
            min={0}
            max={MAX_ROUND_LIMIT}
            {...bindField(creature, "round")}
          />
        )}
      </div>
    </>
  );
}

export function TableSettings(
  { controller, isSeatCountFixed }: { controller: EditorController; isSeatCountFixed: boolean },
) {
  const { editorStore } = controller;
  const plan = editorStore.plan.value, displayedPlan = editorStore.displayedPlan.value;
  const scalePreference = useSignal<boolean | null>(null);
  // Scale by default if there is an image, so that terrain traced over it stays aligned with it.
  const shouldScaleContents = scalePreference.value ?? plan.picture.length > 0;

  function bindDimension(name: "width" | "height") {
    const handleChange = (inches: number) => {
      // Add any unfinished shape to the plan first, so that it is scaled with the image.
      controller.activeTool.value.finishShape?.();
      const plan = editorStore.plan.value;
      const length = Math.round(inches * INCH), scale = length / plan[name];
      editorStore.updatePlan(
        shouldScaleContents
          ? convertPlanLengths(plan, (coordinate) => Math.round(coordinate * scale))
          : { [name]: length, picture_corners: getImageCorners(plan) },
      );
    };
    const range = { min: MIN_SIDE_INCHES, max: MAX_SIDE_INCHES, allowsDecimals: true };
    // Deferred, because the "10" of "100" would otherwise rescale the table.
    return { value: plan[name] / INCH, onChange: handleChange, isDeferred: true, ...range };
  }

  return (
    <section class="stack" aria-label="The whole table">
      <h3>The table</h3>
      <TextField
        label="Name"
        maxLength={MAX_TABLE_NAME_LENGTH}
        value={plan.name}
        onChange={(name) => editorStore.updatePlan({ name }, "table name")}
      />
      <div class="field-pair">
        <NumberField label="Width in inches" {...bindDimension("width")} />
        <NumberField label="Height in inches" {...bindDimension("height")} />
      </div>
      <Checkbox
        label="A new size scales everything"
        value={shouldScaleContents}
        onChange={(isChecked) => scalePreference.value = isChecked}
      />
      <Checkbox
        label="Find the zones for me"
        value={!plan.zones}
        onChange={(isAutomatic) =>
          editorStore.updatePlan({ zones: isAutomatic ? null : displayedPlan.zones })}
      />
      <Checkbox
        label="Spread the loot for me"
        value={!plan.loot}
        onChange={(isAutomatic) =>
          editorStore.updatePlan({ loot: isAutomatic ? null : displayedPlan.loot })}
      />
      <Checkbox
        label="The crews are on one side"
        value={plan.goal > 0}
        onChange={(isCooperative) =>
          editorStore.updatePlan({
            goal: isCooperative ? Math.ceil(displayedPlan.loot!.length / 2) || 1 : 0,
          })}
      />
      <div class="field-pair">
        {plan.goal > 0 && (
          <NumberField
            isDeferred
            label="Tokens to win"
            min={1}
            max={MAX_MARKERS}
            value={plan.goal}
            onChange={(goal) => editorStore.updatePlan({ goal })}
          />
        )}
        {!isSeatCountFixed && (
          <Select
            label="Check it for crews"
            options={SEAT_COUNT_OPTIONS}
            value={editorStore.seatCount.value}
            onChange={(seatCount) => editorStore.seatCount.value = seatCount}
          />
        )}
      </div>
    </section>
  );
}
