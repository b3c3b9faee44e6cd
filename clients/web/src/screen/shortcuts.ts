/** The match screen's global keyboard shortcuts. `TableController` handles the table's keys. */

import { useEffect } from "preact/hooks";
import { getShortcutKey } from "../components/shortcut_key.ts";
import type { UiStore } from "../store/ui_store.ts";

interface Shortcut {
  key: string;
  description: string;
  /** Runs repeatedly while `key` is held. */
  isRepeatable?: boolean;
  runAction(ui: UiStore): void;
}

const focusElement = (selector: string) => document.querySelector<HTMLElement>(selector)?.focus();

export const SHORTCUTS: Shortcut[] = [
  {
    key: "N",
    description: "Next figure that can act",
    isRepeatable: true,
    runAction: ({ selection }) => selection.selectNextFigure(),
  },
  {
    key: "C",
    description: "Confirm what is previewed",
    runAction: (ui) => ui.confirmPendingCommand(),
  },
  {
    key: "Escape",
    description: "Drop the preview",
    runAction: (ui) => ui.cancelCommand(),
  },
  { key: "T", description: "Go to the table", runAction: () => focusElement(".viewport") },
  { key: "O", description: "Go to the orders", runAction: () => focusElement(".action-panel") },
  {
    key: ",",
    description: "A step back",
    isRepeatable: true,
    runAction: ({ timeline }) => timeline.seekToIndex(timeline.previousStepIndex.value),
  },
  {
    key: ".",
    description: "A step on",
    isRepeatable: true,
    runAction: ({ timeline }) => timeline.seekToIndex(timeline.stepIndex.value + 1),
  },
  { key: "L", description: "Back to live", runAction: ({ timeline }) => timeline.showLiveState() },
];

export function useShortcuts(ui: UiStore): void {
  useEffect(() => {
    function handleKeyDown(event: KeyboardEvent) {
      const inputAncestor = event.target instanceof Element &&
        event.target.closest("dialog, select, textarea, [type=text], [type=number]");
      if (
        inputAncestor || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey
      ) {
        return;
      }
      const pressedKey = getShortcutKey(event).toUpperCase();
      const shortcut = SHORTCUTS.find(({ key }) => key.toUpperCase() === pressedKey);
      if (!event.repeat || shortcut?.isRepeatable) shortcut?.runAction(ui);
    }
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  }, [ui]);
}
