/** Factories for server messages. */

import type { Noted, Room, State, Stepped, Welcome } from "../../src/protocol/messages.ts";

export function makeRoom(overrides: Partial<Room> = {}): Room {
  return {
    names: {},
    bots: [],
    key: { number: 1, hash: "key-hash", contributions: {}, fixed: true, secret: null, rev: 0 },
    fresh: [],
    generation_changes: [],
    gallery: false,
    paused: null,
    disputes: [],
    takeback: null,
    takeback_rev: 0,
    replaced: {},
    link_versions: {},
    shared_seats: [],
    ending: null,
    endings: [],
    recoveries: [],
    damage: null,
    rulings: [],
    takeback_tip: 0,
    takeback_requesters: [],
    ...overrides,
  };
}

/** Return a partial state, with only the fields that the tested code reads. */
export function makeState(round = 1): State {
  return { crews: { red: {} }, turn: { round, seat: "red" } } as unknown as State;
}

export function makeWelcome(overrides: Partial<Welcome> = {}): Welcome {
  return {
    type: "Welcome",
    match: "match-1",
    role: "red",
    rev: 10,
    epoch: 0,
    seq: 0,
    head: "hash-10",
    state: makeState(),
    room: makeRoom(),
    present: { red: 1 },
    conditions: {},
    ...overrides,
  };
}

/** Return the step that directly follows `makeWelcome()`, and that starts round 2. */
export function makeStepped(overrides: Partial<Stepped> = {}): Stepped {
  return {
    type: "Stepped",
    rev: 11,
    epoch: 0,
    seq: 1,
    by: "red",
    events: [["TestEvent"]],
    diff: { turn: { round: 2 } },
    ...overrides,
  };
}

/** Return the journal entry that directly follows `makeWelcome()`, and that changes no state. */
export function makeNoted(overrides: Partial<Noted> = {}): Noted {
  const entry = { type: "TestEntry" } as unknown as Noted["entry"];
  return { type: "Noted", rev: 11, epoch: 0, seq: 0, by: "red", at: 0, entry, ...overrides };
}
