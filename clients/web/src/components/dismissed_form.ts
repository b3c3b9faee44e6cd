/** Reports the outcome of a request whose form was closed before the server answered it. */

import { type ReadonlySignal, useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { requireRefusal } from "../protocol/refusal.ts";
import { showPersistentToast, showToast } from "./toasts.tsx";

/** Return the `dialog` argument of `reportIfDismissed`, for a form that closes by unmounting. */
export function useIsMounted(): ReadonlySignal<boolean> {
  const isMounted = useSignal(true);
  useLayoutEffect(() => () => void (isMounted.value = false), []);
  return isMounted;
}

/**
 * Return the value of `pendingResult`, where false means that the request was cancelled.
 *
 * If `dialog` changes first, say that the request `label` may still be applied, and then if it was.
 */
export async function reportIfDismissed<T>(
  label: string,
  dialog: ReadonlySignal<unknown>,
  pendingResult: Promise<T>,
): Promise<T> {
  const submittedDialog = dialog.peek();
  let isSettled = false, isDismissed = false;
  function reportDismissal() {
    if (isSettled || isDismissed) return;
    isDismissed = true;
    showPersistentToast(`“${label}” was already sent, so it may still take effect.`);
  }
  // Defer the check: closing the dialog cancels an unsent request, which settles `pendingResult`.
  const unsubscribe = dialog.subscribe((currentDialog) => {
    if (currentDialog !== submittedDialog) setTimeout(reportDismissal);
  });
  try {
    const result = await pendingResult;
    if (isDismissed) showToast(`“${label}” ${result === false ? "was cancelled" : "took effect"}.`);
    return result;
  } catch (error) {
    if (isDismissed) showToast(`“${label}” was refused. ${requireRefusal(error).message}`);
    throw error;
  } finally {
    isSettled = true;
    unsubscribe();
  }
}
