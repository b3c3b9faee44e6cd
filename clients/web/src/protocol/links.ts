/**
 * Parses and builds `#TOKEN` and `#TOKEN@SEQ` links. Browsers never send a fragment to a server.
 *
 * A step's rev and epoch are a suffix of `TOKEN`, which the server ignores. That is the only part
 * of a link that other programs treat as opaque: they parse all that follows `@` as an integer.
 */

import { SOCKET_PATH } from "./messages.ts";

/** Matches `TOKEN` and `@SEQ`, up to any punctuation or tracking parameter. */
const FRAGMENT_PATTERN = /([\w-]+(?:\.[\w-]+){0,2})(?:@(\d{1,15})(?![\da-z]))?/i;
/** Matches the URL that ends a text, or else a host with a dot or port, and its path. */
const ADDRESS_PATTERN = /(https?:\/\/)\S+$|(?:[\w-]+[.:])+[\w-]+(?:\/\S*)?$/i;
const STEP_ID_PATTERN = /-rev(\d{1,15})-epoch(\d{1,15})$/;

/** The state after one step. */
export interface Moment {
  seq: number;
  /** Identifies the step even if it is cut. Without it, `seq` refers to the live log. */
  id?: { rev: number; epoch: number };
}

export interface Link {
  token: string;
  moment: Moment | null;
}

/** Parse the link in `text`, ignoring whatever a messenger has added to it. */
export function parseLink(text: string): Link {
  const fragment = removeFormatCharacters(decodePercentEscapes(text.split("#")[1] ?? ""));
  const [, suffixedToken = "", seq] = FRAGMENT_PATTERN.exec(fragment) ?? [];
  const [token, rev, epoch] = suffixedToken.split(STEP_ID_PATTERN);
  const identity = rev ? { id: { rev: Number(rev), epoch: Number(epoch) } } : {};
  return { token, moment: seq ? { seq: Number(seq), ...identity } : null };
}

/** Return the URL of the page that the link in `text` opens: this page if it names no address. */
export function parsePageUrl(text: string): string {
  const [address, scheme] = ADDRESS_PATTERN.exec(removeFormatCharacters(text.split("#")[0])) ?? [];
  if (!address) return location.href;
  return scheme ? address : `${location.protocol}//${address}`;
}

/** Throw a `TypeError` if `pageUrl` is not a valid URL. */
export function buildLink(token: string, moment?: Moment | null, pageUrl = location.href): string {
  const identity = moment?.id ? `-rev${moment.id.rev}-epoch${moment.id.epoch}` : "";
  return new URL(`#${token}${moment ? `${identity}@${moment.seq}` : ""}`, pageUrl).href;
}

export function getSocketUrl(): string {
  return new URL(SOCKET_PATH, location.href).href.replace(/^http/, "ws");
}

/** Remove the characters of Unicode's category `Cf`, such as a zero-width space. */
function removeFormatCharacters(text: string): string {
  return text.replace(/\p{Cf}/gu, "");
}

/** Unlike `decodeURIComponent`, this accepts malformed escapes. */
function decodePercentEscapes(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    const bytes = escapes.split("%").slice(1).map((digits) => parseInt(digits, 16));
    return new TextDecoder().decode(Uint8Array.from(bytes));
  });
}
