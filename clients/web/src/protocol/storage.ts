/** Values that persist in the browser. If storage is blocked or full, they last for one page load. */

import { type Signal, signal } from "@preact/signals";

/** `sessionStorage` survives a reload and is private to a tab. `localStorage` is shared by tabs. */
type StorageArea = "sessionStorage" | "localStorage";

export function readStoredText(area: StorageArea, key: string): string | null {
  try {
    return globalThis[area].getItem(key);
  } catch {
    return null;
  }
}

export function listStoredKeys(area: StorageArea): string[] {
  try {
    return Object.keys(globalThis[area]);
  } catch {
    return [];
  }
}

/** A null `text` removes `key`. */
export function writeStoredText(area: StorageArea, key: string, text: string | null): void {
  try {
    if (text === null) globalThis[area].removeItem(key);
    else globalThis[area].setItem(key, text);
  } catch {
    // The caller still has the value in memory.
  }
}

/** Return the JSON value stored under `key`, or null if there is none or it is invalid. */
export function loadStoredValue(area: StorageArea, key: string): unknown {
  try {
    return JSON.parse(readStoredText(area, key) ?? "null");
  } catch {
    return null;
  }
}

/** A null `value` removes `key`. */
export function saveStoredValue(area: StorageArea, key: string, value: unknown): void {
  writeStoredText(area, key, value === null ? null : JSON.stringify(value));
}

/** Return a signal that starts at the value stored under `key`, if any, and stores each change. */
export function createStoredSignal<T>(area: StorageArea, key: string, defaultValue: T): Signal<T> {
  const storedSignal = signal(loadStoredValue(area, key) as T | null ?? defaultValue);
  storedSignal.subscribe((value) =>
    saveStoredValue(area, key, value === defaultValue ? null : value)
  );
  return storedSignal;
}
