/** The new match form's own table: its preview, the map picker and the button that edits it. */

import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Button } from "../components/button.tsx";
import type { Connection } from "../protocol/connection.ts";
import type { TablePlan } from "../protocol/messages.ts";
import { formatCount, formatInches } from "../text/format.ts";
import type { MapImporter } from "./map_importer.ts";
import { MapPicker } from "./map_picker.tsx";
import { PlanView } from "./plan_view.tsx";
import { openEditor } from "./table_drafts.ts";
import { PlanValidator, ValidationStatus } from "./validation.tsx";

interface CustomTableFieldProps {
  connection: Connection;
  /** Null while a stock table is selected. */
  plan: TablePlan | null;
  seatCount: number;
  importer: MapImporter;
}

export function CustomTableField(
  { connection, plan, seatCount, importer }: CustomTableFieldProps,
) {
  return (
    <div class="stack">
      {plan && <PlanSummary connection={connection} plan={plan} seatCount={seatCount} />}
      <MapPicker importer={importer} plan={plan} />
      <div class="row">
        <Button icon="outline" onClick={openEditor}>
          {plan ? "Edit this table" : "Draw a table"}
        </Button>
      </div>
    </div>
  );
}

function PlanSummary(
  { connection, plan, seatCount }: { connection: Connection; plan: TablePlan; seatCount: number },
) {
  const planSignal = useSignal(plan), seatCountSignal = useSignal(seatCount);
  const validator = useMemo(() => new PlanValidator(connection, planSignal, seatCountSignal), []);
  useEffect(() => validator.watchPlan(), []);
  useEffect(() => {
    planSignal.value = plan;
    seatCountSignal.value = seatCount;
  }, [plan, seatCount]);
  const [doorCount, windowCount] = ["door", "window"].map((openingKind) =>
    plan.terrain.filter(({ kind }) => kind === openingKind).length
  );
  return (
    <section class="plan-summary" aria-label="Your table">
      <svg viewBox={`0 0 ${plan.width} ${plan.height}`} aria-hidden="true">
        <PlanView plan={validator.repairedPlan} />
      </svg>
      <div class="stack">
        <p>
          {formatInches(plan.width)} by {formatInches(plan.height)}, with{" "}
          {formatCount(plan.terrain.length - doorCount - windowCount, "piece")} of terrain
          {windowCount > 0 && `, ${formatCount(windowCount, "window")}`} and{" "}
          {formatCount(doorCount, "door")}.
        </p>
        <ValidationStatus validator={validator} />
      </div>
    </section>
  );
}
