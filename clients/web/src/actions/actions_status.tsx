/** Says why the action panel lacks actions: their query is pending, or the server refused it. */

import { QueryError } from "../components/query_error.tsx";
import { useUi } from "../store/context.ts";

export function ActionsStatus() {
  const { selection, seat, drawnState, actionableFigureIds } = useUi();
  const { failure, isRetrying, isCurrent } = selection.menu;
  if (isRetrying.value) {
    return <p class="hint" role="status">The server is busy. Asking for your orders again…</p>;
  }
  if (failure.value) return <QueryError failure={failure.value} />;
  // Later in a turn, the previous menu stays visible and `ActionList` marks it as loading.
  const isFirstMenuPending = drawnState.value.turn.seat === seat && !isCurrent.value &&
    actionableFigureIds.value.length === 0;
  return isFirstMenuPending ? <p class="hint" role="status">Asking for your orders…</p> : null;
}
