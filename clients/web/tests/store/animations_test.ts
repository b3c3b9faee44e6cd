/** Tests of `AnimationQueue`, and of the figures that are drawn while it plays. */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { Figure, GameEvent, Point, State } from "../../src/protocol/messages.ts";
import type { Step } from "../../src/protocol/steps.ts";
import { AnimationQueue } from "../../src/store/animations.ts";
import { revertState } from "../../src/store/state_playback.ts";

const PREVIOUS_FIGURES = { c1: makeFigure([0, 0]), r1: makeFigure([9, 0]) };
const CURRENT_FIGURES = {
  c1: makeFigure([8, 0]),
  c2: makeFigure([5, 5]),
  r1: makeFigure(null, "out"),
};
const CREATURE_PHASE = makeStep(1, {
  pass: [{ type: "PhasePassed", seat: "red" }],
  firstMove: [{ type: "FigureMoved", figure: "c1", path: [[0, 0], [4, 0]], cost: 4 }],
  secondMove: [{ type: "FigureMoved", figure: "c1", path: [[4, 0], [8, 0]], cost: 4 }],
  fight: [{ type: "StatusChanged", figure: "r1", status: "out" }],
  arrival: [{ type: "FigurePlaced", figure: "c2", at: [5, 5] }],
});

function makeFigure(at: Point | null, status = "standing"): Figure {
  return { at, status } as Figure;
}

function makeState(figures: State["figures"], fields: object = {}): State {
  return { figures, ...fields } as State;
}

function makeStep(rev: number, eventsByText: Record<string, GameEvent[]>): Step {
  const events: GameEvent[] = [];
  const words = Object.entries(eventsByText).map(([text, actionEvents]) => {
    const line = { text, first_event: events.length };
    events.push(...actionEvents);
    return line;
  });
  return { type: "Stepped", rev, epoch: 0, seq: events.length, by: "red", events, words };
}

/** Return a queue that has started `CREATURE_PHASE`, on a mock clock. */
function startCreaturePhase(context: TestContext): AnimationQueue {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  context.after(() => context.mock.timers.reset());
  const queue = new AnimationQueue();
  queue.animateStep(CREATURE_PHASE, makeState(PREVIOUS_FIGURES));
  return queue;
}

function getFrame({ captionedAction, queuedAnimations }: AnimationQueue) {
  const { c1, c2, r1 } = revertState(makeState(CURRENT_FIGURES), queuedAnimations.value).figures;
  return [captionedAction.value?.lines[0].text, c1.at, r1.at, c2.at];
}

function recordFrames(context: TestContext, queue: AnimationQueue) {
  const frames = [getFrame(queue)];
  while (queue.hasQueuedAnimations.value) {
    context.mock.timers.tick(queue.activeAnimations.value[0].delayMs);
    assert.equal(queue.activeAnimations.value.length, 1);
    frames.push(getFrame(queue));
  }
  return frames;
}

test("actions play one at a time, with each figure where it stood", (context) => {
  assert.deepEqual(recordFrames(context, startCreaturePhase(context)), [
    ["pass", [0, 0], [9, 0], null],
    ["firstMove", [4, 0], [9, 0], null],
    ["secondMove", [8, 0], [9, 0], null],
    ["fight", [8, 0], null, null],
    ["arrival", [8, 0], null, [5, 5]],
  ]);
});

test("step that arrives during a sequence plays after it", (context) => {
  const queue = startCreaturePhase(context);
  queue.animateStep(makeStep(2, { next: [] }), makeState(CURRENT_FIGURES));
  assert.deepEqual(recordFrames(context, queue).map(([text]) => text).slice(-2), [
    "arrival",
    "next",
  ]);
});

test("skipping shows the current state at once", (context) => {
  const queue = startCreaturePhase(context);
  queue.skipQueuedAnimations();
  assert.deepEqual(getFrame(queue), ["arrival", [8, 0], null, [5, 5]]);
  assert.equal(queue.isBusy, false);
});

test("loot, smoke and the round change when their action plays", (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const queue = new AnimationQueue();
  const step = makeStep(1, {
    pass: [{ type: "PhasePassed", seat: "red" }],
    drop: [{ type: "LootDropped", figure: "r1", loot: "crate", at: [9, 0] }],
    clear: [{ type: "FeatureRemoved", name: "smoke" }],
    initiative: [{ type: "RoundBegan", round: 2, order: [] }],
  });
  const startState = makeState({}, {
    loot: { crate: { at: null } },
    features: { smoke: {} },
    turn: { round: 1 },
  });
  const endState = makeState({}, {
    loot: { crate: { at: [9, 0] } },
    features: {},
    turn: { round: 2 },
  });
  queue.animateStep(step, startState);
  const frames = step.words!.map(() => {
    const { loot, features, turn } = revertState(endState, queue.queuedAnimations.value);
    context.mock.timers.tick(queue.activeAnimations.value[0].delayMs);
    return [loot.crate.at, Object.keys(features), turn.round];
  });
  context.mock.timers.reset();
  assert.deepEqual(frames, [[null, ["smoke"], 1], [[9, 0], ["smoke"], 1], [[9, 0], [], 1], [
    [9, 0],
    [],
    2,
  ]]);
});

test("a caption keeps its dice over a later step, unless it offered a choice", (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  context.after(() => context.mock.timers.reset());
  const captions = [["DiceRolled"], ["DiceRolled", "ChoiceOffered"]].map((types) => {
    const queue = new AnimationQueue(), state = makeState(PREVIOUS_FIGURES);
    queue.animateStep(makeStep(1, { roll: types.map((type) => ({ type } as GameEvent)) }), state);
    queue.animateStep(makeStep(2, { pass: [{ type: "PhasePassed", seat: "red" }] }), state);
    return queue.captionedAction.value?.lines[0].text;
  });
  assert.deepEqual(captions, ["roll", "pass"]);
});
