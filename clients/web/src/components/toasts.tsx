/** Toast notifications, shown one at a time. */

import { signal } from "@preact/signals";
import { requireRefusal } from "../protocol/refusal.ts";
import { Button } from "./button.tsx";
import { IconButton } from "./icon.tsx";

const TOAST_DURATION_MS = 7000;

const toast = signal<{ text: string; onRetry?(): void } | null>(null);
let dismissTimer: ReturnType<typeof setTimeout> | undefined;

/** With `onRetry`, the toast has a button that calls it. */
export function showToast(text: string, onRetry?: () => void): void {
  toast.value = { text, onRetry };
  clearTimeout(dismissTimer);
  dismissTimer = setTimeout(() => toast.value = null, TOAST_DURATION_MS);
}

/** Show `text` until it is dismissed, or replaced by another toast. */
export function showPersistentToast(text: string): void {
  toast.value = { text };
  clearTimeout(dismissTimer);
}

/** Return the value of `promise`. On `RefusalError`, show it as a toast and return null. */
export async function catchRefusalAsToast<T>(promise: Promise<T>): Promise<T | null> {
  try {
    return await promise;
  } catch (error) {
    showToast(requireRefusal(error).message);
    return null;
  }
}

export function Toasts() {
  function handleRetry() {
    toast.value?.onRetry?.();
    toast.value = null;
  }
  return (
    <div class="toasts" role="alert">
      {toast.value && (
        <div class="toast">
          <p>{toast.value.text}</p>
          {toast.value.onRetry && <Button onClick={handleRetry}>Try again</Button>}
          <IconButton icon="close" label="Dismiss" onClick={() => toast.value = null} />
        </div>
      )}
    </div>
  );
}
