/** Server-side validation of a plan, repeated whenever the plan changes, and its status display. */

import { computed, effect, type ReadonlySignal } from "@preact/signals";
import type { Connection } from "../protocol/connection.ts";
import type { TablePlan } from "../protocol/messages.ts";
import { Query } from "../protocol/query.ts";
import { fetchPlanValidation, type PlanValidation } from "./plan_conversion.ts";

/** A drag changes the plan on every frame, and only the final plan needs validation. */
const DEBOUNCE_MS = 200;

interface ValidationRequest {
  plan: TablePlan;
  seatCount: number;
}

export class PlanValidator {
  readonly #query: Query<ValidationRequest, PlanValidation>;
  readonly #connection: Connection;
  readonly #plan: ReadonlySignal<TablePlan>;
  readonly #seatCount: ReadonlySignal<number>;

  /** The latest result. A refusal is reported as a fault. */
  readonly result = computed<PlanValidation>(() => {
    const { response, refusal } = this.#query.result.value ?? {};
    return response ??
      {
        zones: [],
        loot: [],
        faults: refusal ? [refusal.message] : [],
        remarks: [],
        import_remarks: [],
      };
  });
  readonly isResultCurrent = computed<boolean>(() => {
    const request = this.#query.result.value?.request;
    return request?.plan === this.#plan.value && request.seatCount === this.#seatCount.value;
  });
  readonly isConnected = computed(() => this.#connection.status.value === "connected");

  constructor(
    connection: Connection,
    plan: ReadonlySignal<TablePlan>,
    seatCount: ReadonlySignal<number>,
  ) {
    this.#query = new Query((request) =>
      fetchPlanValidation(connection, request.plan, request.seatCount)
    );
    this.#connection = connection;
    this.#plan = plan;
    this.#seatCount = seatCount;
  }

  /** The plan, with null `zones` and `loot` replaced by the server's automatic placement. */
  get completedPlan(): TablePlan {
    const plan = this.#plan.value, { zones, loot } = this.result.value;
    return { ...plan, zones: plan.zones ?? zones, loot: plan.loot ?? loot };
  }

  /**
   * `completedPlan` as a match would have it, with doorways cut and gaps closed.
   *
   * The draft itself stays as drawn, so moving or deleting a door restores the wall under it.
   */
  get repairedPlan(): TablePlan {
    const plan = this.completedPlan, { request, response } = this.#query.result.value ?? {};
    const terrain = request?.plan.terrain === plan.terrain && response?.repairedTerrain;
    return terrain ? { ...plan, terrain } : plan;
  }

  /** Validate the plan after each change or reconnection. Return a function that stops that. */
  watchPlan(): () => void {
    return effect(() => {
      if (!this.isConnected.value) return;
      const request = { plan: this.#plan.value, seatCount: this.#seatCount.value };
      const timer = setTimeout(() => this.#query.setRequest(request), DEBOUNCE_MS);
      return () => clearTimeout(timer);
    });
  }
}

export function ValidationStatus({ validator }: { validator: PlanValidator }) {
  const { faults, remarks } = validator.result.value, isCurrent = validator.isResultCurrent.value;
  const pendingText = validator.isConnected.value ? "Checking…" : "Not checked while offline";
  return (
    <div class="validation-status" role="status" aria-label="Check" aria-busy={!isCurrent}>
      <strong data-invalid={isCurrent && faults.length > 0}>
        {!isCurrent ? pendingText : faults.length ? "It cannot be played yet" : "Ready to play"}
      </strong>
      <ul>
        {faults.map((fault, index) => <li key={index} data-invalid>{fault}</li>)}
        {remarks.map((remark) => <li key={remark}>{remark}</li>)}
      </ul>
    </div>
  );
}
