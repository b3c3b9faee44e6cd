/** Navigation and replay of past states. It sends only queries, so it cannot change the match. */

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { showToast } from "../components/toasts.tsx";
import type { Connection } from "../protocol/connection.ts";
import type { Moment } from "../protocol/links.ts";
import type { PastState } from "../protocol/messages.ts";
import { createQuery } from "../protocol/query.ts";
import { decodeStep, type Step } from "../protocol/steps.ts";
import { PAGE_EVENT_COUNT, type StepLog } from "./step_log.ts";

const REPLAY_STEP_MS = 1100;

export class Timeline {
  readonly steps: ReadonlySignal<Step[]>;
  readonly isPlaying = signal(false);
  /** The displayed past state, which lags `stepIndex` by one round trip. Null when live. */
  readonly pastState: ReadonlySignal<PastState | null>;
  readonly #moment = signal<Moment | null>(null);

  readonly isLive = computed(() => this.#moment.value === null);
  /** Non-null if the displayed step has been cut from the live log. */
  readonly archivedStep = computed(() => {
    const archived = this.pastState.value?.archived;
    return archived && archived.step.rev === this.#moment.value?.id?.rev
      ? { ...archived, step: decodeStep(archived.step) }
      : null;
  });
  /** The index in `steps` of the displayed step or, if that is cut, of its last live ancestor. */
  readonly stepIndex = computed(() => {
    const seq = this.archivedStep.value?.after ?? this.#moment.value?.seq ?? Infinity;
    return Math.max(0, this.steps.value.findLastIndex((step) => step.seq <= seq));
  });
  /** The index in `steps` of the last live step before the displayed one. */
  readonly previousStepIndex = computed(() =>
    this.stepIndex.value - (this.archivedStep.value ? 0 : 1)
  );
  /** The displayed step, or undefined until it has been fetched. */
  readonly currentStep = computed<Step | undefined>(() => {
    const moment = this.#moment.value, step = this.steps.value[this.stepIndex.value];
    if (!moment) return step;
    if (moment.id) {
      return this.archivedStep.value?.step ?? (step?.rev === moment.id.rev ? step : undefined);
    }
    return step?.seq > moment.seq && !this.#stepLog.isComplete.value ? undefined : step;
  });
  readonly #isStepLoaded = computed(() => this.currentStep.value !== undefined);
  readonly #stepLog: StepLog;

  /** A replay does not advance while `isAnimating` returns true. */
  constructor(
    connection: Connection,
    stepLog: StepLog,
    epoch: ReadonlySignal<number>,
    isAnimating: () => boolean,
  ) {
    this.#stepLog = stepLog;
    this.steps = stepLog.steps;
    const pastStateResult = createQuery(connection, "PastState", () => {
      const moment = this.#moment.value;
      epoch.value; // Refetch after a rewind or restore, which may cut the step or bring it back.
      return moment?.id ? { type: "GetState", seq: moment.seq, ...moment.id } : null;
    });
    this.pastState = computed(() => pastStateResult.value?.response ?? null);
    pastStateResult.subscribe((result) => {
      if (!result?.refusal) return;
      const isLost = result.refusal.code === "bad_position";
      showToast(result.refusal.message, isLost ? undefined : result.retryRequest);
      if (isLost) this.showLiveState();
    });
    effect(() => {
      // Prefetch the preceding steps, which the log panel shows and stepping backwards needs.
      const seq = this.archivedStep.value?.after ?? this.#moment.value?.seq;
      if (seq !== undefined) untracked(() => stepLog.loadStepsAfter(seq - PAGE_EVENT_COUNT));
    });
    effect(() => this.#identifyMoment());
    this.archivedStep.subscribe((archivedStep) => archivedStep && (this.isPlaying.value = false));
    effect(() => {
      if (!this.isPlaying.value || !this.#isStepLoaded.value) return;
      const timer = setInterval(
        () => isAnimating() || this.seekToIndex(this.stepIndex.peek() + 1, true),
        REPLAY_STEP_MS,
      );
      return () => clearInterval(timer);
    });
  }

  seekToMoment(moment: Moment): void {
    this.isPlaying.value = false;
    this.#moment.value = moment;
  }

  /** Show the last live step that ends at or before `seq`. */
  seekToSeq(seq: number): void {
    this.seekToMoment({ seq });
  }

  /** Show the step at `index`, or the live state if `index` is past the last step. */
  seekToIndex(index: number, shouldKeepPlaying = false): void {
    const step = this.steps.peek()[Math.max(0, index)];
    if (!step) return this.showLiveState();
    this.isPlaying.value = shouldKeepPlaying;
    this.#moment.value = getMoment(step);
  }

  startReplay(): void {
    if (!this.isLive.peek()) return this.seekToIndex(this.stepIndex.peek() + 1, true);
    this.seekToSeq(0);
    this.isPlaying.value = true;
  }

  showLiveState(): void {
    this.isPlaying.value = false;
    this.#moment.value = null;
  }

  /** Replace a bare seq with its step's identity, so that a later rewind cannot move the viewer. */
  #identifyMoment(): void {
    const moment = this.#moment.value, step = this.currentStep.value;
    if (!moment || moment.id || !step) return;
    if (moment.seq <= (this.steps.value.at(-1)?.seq ?? 0)) {
      this.#moment.value = getMoment(step);
    } else {
      showToast(`Step ${moment.seq} has been taken back. This is the match as it stands.`);
      this.showLiveState();
    }
  }
}

export function getMoment({ seq, rev, epoch }: Step): Moment {
  return { seq, id: { rev, epoch } };
}
