/** The editor's "Start from" section. Each source opens a new draft, and keeps the previous one. */

import { Button } from "../components/button.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useSubmission } from "../components/use_submission.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Catalogue, TablePlan } from "../protocol/messages.ts";
import type { MapImporter } from "./map_importer.ts";
import { MapPicker } from "./map_picker.tsx";
import { decodePlan, EMPTY_IMAGE, EMPTY_PLAN } from "./plan_conversion.ts";
import { startTableDraft, tableDrafts } from "./table_drafts.ts";

const RANDOM_SEED_COUNT = 1_000_000;

interface PlanSourcesProps {
  connection: Connection;
  catalogue: Catalogue;
  importer: MapImporter;
  seatCount: number;
  matchPlan?: TablePlan;
}

export function PlanSources(
  { connection, catalogue, importer, seatCount, matchPlan }: PlanSourcesProps,
) {
  const { runSubmission, refusal } = useSubmission(), plan = tableDrafts.value.value;

  async function loadStockPlan(name: string) {
    const table = name === "random"
      ? `random-${Math.floor(Math.random() * RANDOM_SEED_COUNT)}`
      : name;
    const seats = Math.max(seatCount, catalogue.tables[name].seats[0]);
    const { plan } = await connection.sendRequest(
      { type: "GetStockPlan", table, seats },
      "Planned",
    );
    await startFromPlan(decodePlan(plan));
  }

  function startFromPlan(plan: TablePlan): Promise<void> {
    importer.cancelImport();
    return startTableDraft(plan);
  }

  const removeImage = () =>
    tableDrafts.updateValue({ picture: EMPTY_IMAGE, picture_corners: undefined });

  return (
    <section class="stack" aria-label="Start from">
      <h3>Start from</h3>
      <MapPicker importer={importer} plan={plan} />
      <div class="row">
        {matchPlan && <Button onClick={() => startFromPlan(matchPlan)}>The match's table</Button>}
        <Button onClick={() => startFromPlan(EMPTY_PLAN)}>A blank table</Button>
        {Object.entries(catalogue.tables).map(([name, { table }]) => (
          <Button
            key={name}
            onClick={() => runSubmission(() => loadStockPlan(name))}
          >
            {table.name.replace(/ \d+$/, "")}
          </Button>
        ))}
        {plan.picture.length > 0 && (
          <Button onClick={removeImage}>
            This, without its picture
          </Button>
        )}
      </div>
      <RefusalMessage refusal={refusal} />
    </section>
  );
}
