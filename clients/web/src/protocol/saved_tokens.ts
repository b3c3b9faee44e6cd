/**
 * The tokens that this browser holds, so that none has to stay in the address bar.
 *
 * The address holds a token's alias, which is the token without its signature: `MATCH.ROLE` or
 * `host`. A token is private to its tab until the server accepts it, so that opening a revoked
 * link cannot overwrite a valid one.
 */

import { readStoredText, writeStoredText } from "./storage.ts";

const HOST_ALIAS = "host";
const HOST_TAB_STORAGE_KEY = "skirmish.host";

/** Return `token` without its signature. An alias is returned unchanged. */
export function getTokenAlias(token: string): string {
  const parts = token.split(".");
  return parts.slice(0, parts[0] === HOST_ALIAS ? 1 : 2).join(".");
}

/** Return the token that `tokenOrAlias` stands for, or null if this browser has none. */
export function resolveToken(tokenOrAlias: string): string | null {
  if (tokenOrAlias !== getTokenAlias(tokenOrAlias)) return tokenOrAlias;
  const key = getStorageKey(tokenOrAlias);
  return readStoredText("sessionStorage", key) ?? readStoredText("localStorage", key);
}

/** Store a token that the server has yet to accept. */
export function savePendingToken(token: string): void {
  const key = getStorageKey(token), savedToken = readStoredText("localStorage", key);
  // With nothing to overwrite, save it at once: the page may be bookmarked while it connects.
  if (savedToken === null || savedToken === token) saveAcceptedToken(token);
  else writeStoredText("sessionStorage", key, token);
}

/** Store `token` for every tab and for later visits, or else for this tab. */
export function saveAcceptedToken(token: string): void {
  const key = getStorageKey(token);
  writeStoredText("localStorage", key, token);
  const isSaved = readStoredText("localStorage", key) === token;
  writeStoredText("sessionStorage", key, isSaved ? null : token);
}

export function discardPendingToken(token: string): void {
  writeStoredText("sessionStorage", getStorageKey(token), null);
}

export function forgetToken(token: string): void {
  discardPendingToken(token);
  writeStoredText("localStorage", getStorageKey(token), null);
}

/** Return what the address holds for `token`: its alias, unless storage is blocked. */
export function getAddressToken(token: string): string {
  const alias = getTokenAlias(token);
  return resolveToken(alias) === null ? token : alias;
}

/** Record that this tab has shown the host's home screen, so that a match can link back to it. */
export function markHostTab(): void {
  writeStoredText("sessionStorage", HOST_TAB_STORAGE_KEY, HOST_ALIAS);
}

/** Return the host token's alias if this tab may link to the host's home screen, or else null. */
export function findHostAlias(): string | null {
  const isHostTab = readStoredText("sessionStorage", HOST_TAB_STORAGE_KEY) !== null;
  return isHostTab && resolveToken(HOST_ALIAS) ? HOST_ALIAS : null;
}

/** The key includes the path, because several servers can share an origin. */
function getStorageKey(token: string): string {
  return `skirmish.token.${new URL(".", location.href).pathname}#${getTokenAlias(token)}`;
}
