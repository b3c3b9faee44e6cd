/** The visibility of the page, as a signal. */

import { type ReadonlySignal, signal } from "@preact/signals";

const isVisible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => isVisible.value = !document.hidden);

/** False while the page is in a background tab, or the screen is off. */
export const isPageVisible: ReadonlySignal<boolean> = isVisible;
