/** The request that creates a match. */

import { uploadPlan } from "../editor/plan_conversion.ts";
import type { Connection, ResponseOfType } from "../protocol/connection.ts";
import type { CreateMatch, TablePlan } from "../protocol/messages.ts";

/** Send `request`, with `plan` as its table if given. It is refused while disconnected. */
export async function requestMatch(
  connection: Connection,
  request: Omit<CreateMatch, "id">,
  plan: TablePlan | null = null,
): Promise<ResponseOfType<"Links">> {
  connection.requireConnection();
  return await (plan
    ? uploadPlan(connection, plan, (map) => ({ ...request, map }), "Links", "New match")
    : connection.sendRequest(request, "Links", "New match"));
}
