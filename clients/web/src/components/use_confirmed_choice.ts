/** Holds back a select's keyboard changes until they are confirmed. */

import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";

/**
 * Return the state and listeners of a select that calls `onConfirm` once for each choice.
 *
 * A closed select fires `change` for each arrow key and each typed letter. Such a value is pending
 * until Enter confirms it or Escape discards it. A choice from the open list is confirmed at once.
 */
export function useConfirmedChoice(onConfirm: (value: string) => void) {
  const pendingValue = useSignal<string | null>(null);
  const isHandlingKey = useRef(false);

  function confirmValue(value: string | null) {
    pendingValue.value = null;
    if (value !== null) onConfirm(value);
  }

  function handleKey(event: KeyboardEvent) {
    const { key } = event;
    if (key !== "Enter" && key !== "Escape") {
      // A key's `change` fires in the same task. Its `keyup` may go to the list that it opens.
      isHandlingKey.current = true;
      setTimeout(() => isHandlingKey.current = false);
    } else if (pendingValue.value !== null) {
      event.preventDefault();
      event.stopPropagation();
      confirmValue(key === "Enter" ? pendingValue.value : null);
    }
  }

  function handleChange({ currentTarget: { value } }: { currentTarget: HTMLSelectElement }) {
    // Setting `pendingValue` always causes a render, which restores the select's controlled value.
    pendingValue.value = value;
    if (!isHandlingKey.current) confirmValue(value);
  }

  return {
    pendingValue: pendingValue.value,
    confirmPendingValue: () => confirmValue(pendingValue.value),
    listeners: { onKeyDown: handleKey, onKeyPress: handleKey, onChange: handleChange },
  };
}
