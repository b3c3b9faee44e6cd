/** A button that scrolls to a group of controls further down its panel. */

import type { ComponentChildren } from "preact";
import { Button } from "./button.tsx";

export function ScrollLink(
  { targetId, children }: { targetId: string; children: ComponentChildren },
) {
  function revealTarget() {
    const target = document.getElementById(targetId);
    target?.scrollIntoView({ block: "start" });
    // Focus only a button: a select or a text field would open a phone's picker or keyboard.
    target?.querySelector("button")?.focus({ preventScroll: true });
  }
  return <Button icon="down" onClick={revealTarget}>{children}</Button>;
}
