/** Decoding and accessors for the steps of the event log. */

import { EVENT_FIELDS, type GameEvent, type Stepped, type TextLine } from "./messages.ts";

/** A `Stepped` message with its events decoded from arrays to objects. */
export interface Step extends Omit<Stepped, "events" | "diff"> {
  events: GameEvent[];
}

type EventOfType<T> = Extract<GameEvent, { type: T }>;

export function decodeStep({ events, diff: _, ...step }: Stepped): Step {
  return { ...step, events: events.map(decodeEvent) };
}

function decodeEvent([type, ...values]: unknown[]): GameEvent {
  // After a server upgrade, an open page may receive an unknown event type.
  const fieldNames = EVENT_FIELDS[type as GameEvent["type"]] ?? [];
  return {
    type,
    ...Object.fromEntries(fieldNames.map((name, index) => [name, values[index]])),
  } as GameEvent;
}

export function listEvents<T extends GameEvent["type"]>(step: Step, type: T): EventOfType<T>[] {
  return step.events.filter((event): event is EventOfType<T> => event.type === type);
}

/** Return the seq at which the previous step ends. */
export function getStartSeq(step: Step): number {
  return step.seq - step.events.length;
}

/** Return the lines before the step's first action, such as a change of rules version. */
export function listStepNotices({ words }: Step): TextLine[] {
  const firstActionIndex = words?.findIndex((line) => line.first_event != null) ?? 0;
  return words?.slice(0, Math.max(firstActionIndex, 0)) ?? [];
}

/**
 * Return the first line of the description of `step`.
 *
 * If the GM acted for a seat, return the second line, because the first is the GM's reason.
 */
export function getStepHeadline(step: Step): string {
  const [firstLine, secondLine] = step.words?.slice(listStepNotices(step).length) ?? [];
  const isActingForSeat = listEvents(step, "Ruled").some(({ seat }) => seat);
  return ((isActingForSeat && secondLine) || firstLine)?.text ?? "";
}
