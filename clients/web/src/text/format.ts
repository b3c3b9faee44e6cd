/** Formats names and numbers for display. The server renders all sentences about the game. */

import { GM, INCH, type Room, type Turn } from "../protocol/messages.ts";

export const OBJECTIVE_TEXT =
  "To win, unlock the gold loot and carry more of it off the table than anyone else.";

/** Rounds half to even: rounding the common pair 47.5% and 52.5% up would total 101%. */
const PERCENT_FORMAT = new Intl.NumberFormat("en", { style: "percent", roundingMode: "halfEven" });

export function capitalizeText(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Convert a snake_case or PascalCase `identifier` to lowercase words. */
export function splitIdentifier(identifier: string): string {
  return identifier.replaceAll("_", " ").replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
}

export function formatSigned(value: number): string {
  return value < 0 ? `−${-value}` : `+${value}`;
}

export function formatInches(length: number): string {
  return `${Number((length / INCH).toFixed(1))}"`;
}

/** Format `probability` as a percentage, without rounding it to 0% or 100%. */
export function formatPercent(probability: number): string {
  if (probability > 0 && probability < 0.01) return "<1%";
  if (probability > 0.99 && probability < 1) return ">99%";
  return PERCENT_FORMAT.format(probability);
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function getPlayerName(room: Room, role: string): string {
  if (role === GM) return "GM";
  if ((room.ending ?? room).bots.includes(role)) return `${capitalizeText(role)} bot`;
  return room.names[role] ?? capitalizeText(role);
}

export function describeRoundAndPhase({ round, phase }: Turn): string {
  if (phase === "setup") return "Setting up";
  if (phase === "over") return round > 0 ? `Ended in round ${round}` : "Not played";
  return `Round ${round} · ${phase === "open" ? "open play" : `${splitIdentifier(phase)} phase`}`;
}
