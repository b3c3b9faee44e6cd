/** Transient visual state: the playback of each step's actions, one at a time, and pings. */

import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Pinged, State } from "../protocol/messages.ts";
import { listStepActions, type StepAction } from "../protocol/step_actions.ts";
import type { Step } from "../protocol/steps.ts";
import { advanceState } from "./state_playback.ts";

const EFFECT_DURATION_MS = 2400;
const PING_DURATION_MS = 3500;
const DICE_CAPTION_DURATION_MS = 6000;
const MAX_CONCURRENT_ANIMATIONS = 8;

/** How long an action in a sequence delays the next one, with and without dice to read. */
const DICE_ACTION_DELAY_MS = 1400;
const ACTION_DELAY_MS = 600;
/** The delay after a one-action step that was queued. Shorter than the bot's, so that lag shrinks. */
const CATCH_UP_DELAY_MS = 400;
/** A queue that is longer than this when another step arrives is skipped. */
const MAX_QUEUE_LENGTH = 40;

export interface ActionAnimation {
  action: StepAction;
  /** The state just before the action, which may have figures that the step removes. */
  previousState: State;
  /** Whether the action had to wait for an earlier one. */
  isDeferred: boolean;
  /** How long the next action must wait for this one. */
  delayMs: number;
}

/** Plays actions in order. It affects only what is drawn: the match state is always current. */
export class AnimationQueue {
  /** The actions whose effects are on the table, oldest first. */
  readonly activeAnimations = signal<ActionAnimation[]>([]);
  readonly queuedAnimations = signal<ActionAnimation[]>([]);
  readonly hasQueuedAnimations = computed(() => this.queuedAnimations.value.length > 0);
  /** The action that the ticker describes. */
  readonly captionedAction = signal<StepAction | null>(null);
  readonly pings = signal<(Pinged & { key: number })[]>([]);
  #pingCount = 0;
  /** Set while the latest action is delaying the next one. */
  #delayTimer?: ReturnType<typeof setTimeout>;
  #captionTimer?: ReturnType<typeof setTimeout>;

  /** Whether a new action would have to wait for an earlier one. */
  get isBusy(): boolean {
    return this.#delayTimer !== undefined;
  }

  animateStep(step: Step, startState: State): void {
    if (this.queuedAnimations.peek().length > MAX_QUEUE_LENGTH) this.skipQueuedAnimations();
    let state = startState;
    const actions = listStepActions(step).map((action) => {
      const previousState = state;
      state = advanceState(state, action.events);
      return { action, previousState };
    }).filter(({ action }) => action.lines.length > 0);
    const { isBusy } = this;
    const animations = actions.map(({ action, previousState }, index) => {
      const isDeferred = isBusy || index > 0;
      const delayMs = computeDelay(action, actions.length > 1, isDeferred);
      return { action, previousState, isDeferred, delayMs };
    });
    batch(() => {
      this.queuedAnimations.value = [...this.queuedAnimations.peek(), ...animations];
      if (!isBusy) this.#playNextAnimation();
    });
  }

  /** Show the current state at once, and play the next step without delay. */
  skipQueuedAnimations(): void {
    clearTimeout(this.#delayTimer);
    this.#delayTimer = undefined;
    const lastAnimation = this.queuedAnimations.peek().at(-1);
    if (!lastAnimation) return;
    batch(() => {
      this.queuedAnimations.value = [];
      this.activeAnimations.value = [];
      this.#showCaption(lastAnimation.action);
    });
  }

  clearSteps(): void {
    batch(() => {
      this.skipQueuedAnimations();
      this.activeAnimations.value = [];
      this.captionedAction.value = null;
    });
  }

  showPing(ping: Pinged): void {
    appendWithExpiry(this.pings, { ...ping, key: ++this.#pingCount }, PING_DURATION_MS);
  }

  #playNextAnimation(): void {
    const [animation, ...laterAnimations] = this.queuedAnimations.peek();
    this.#delayTimer = animation?.delayMs
      ? setTimeout(() => this.#playNextAnimation(), animation.delayMs)
      : undefined;
    if (!animation) return;
    const { action, isDeferred } = animation;
    const previousAction = this.captionedAction.peek();
    // Keep dice readable when a step without any follows them quickly, unless it answers them.
    const shouldKeepCaption = !isDeferred && !laterAnimations.length && !action.rolls.length &&
      previousAction?.rolls.length &&
      !previousAction.events.some((event) => event.type === "ChoiceOffered");
    batch(() => {
      this.queuedAnimations.value = laterAnimations;
      if (isDeferred) this.activeAnimations.value = [];
      appendWithExpiry(this.activeAnimations, animation, EFFECT_DURATION_MS);
      if (!shouldKeepCaption) this.#showCaption(action);
    });
  }

  #showCaption(action: StepAction): void {
    clearTimeout(this.#captionTimer);
    this.captionedAction.value = action;
    this.#captionTimer = setTimeout(
      () => this.captionedAction.value = null,
      action.rolls.length ? DICE_CAPTION_DURATION_MS : EFFECT_DURATION_MS,
    );
  }
}

function computeDelay({ rolls }: StepAction, isInSequence: boolean, isDeferred: boolean): number {
  if (isInSequence) return rolls.length ? DICE_ACTION_DELAY_MS : ACTION_DELAY_MS;
  return isDeferred ? CATCH_UP_DELAY_MS : 0;
}

function appendWithExpiry<T>(items: Signal<T[]>, item: T, durationMs: number): void {
  items.value = [...items.peek(), item].slice(-MAX_CONCURRENT_ANIMATIONS);
  setTimeout(
    () => items.value = items.peek().filter((otherItem) => otherItem !== item),
    durationMs,
  );
}
