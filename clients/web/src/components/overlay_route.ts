/** Overlay screens as history entries, so that Back closes them and the URL does not change. */

import { computed, signal } from "@preact/signals";

export const overlayRoute = signal<unknown>(history.state);
addEventListener("popstate", () => overlayRoute.value = history.state);

export function pushOverlayRoute(route: string): void {
  history.pushState(route, "");
  overlayRoute.value = route;
  scrollTo(0, 0);
}

/** Close the overlay at once: `history.back` is asynchronous. */
export function popOverlayRoute(): void {
  overlayRoute.value = null;
  history.back();
}

const LAB_ROUTE = "lab";

export const isLabOpen = computed(() => overlayRoute.value === LAB_ROUTE);

export function openLab(): void {
  pushOverlayRoute(LAB_ROUTE);
}
