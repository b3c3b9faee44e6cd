/** The server's validation of the crew being edited, and whether it still describes that crew. */

import { useQueryResult } from "../components/use_query.ts";
import type { Connection } from "../protocol/connection.ts";
import type { CrewFile, CrewValidationResult } from "../protocol/messages.ts";
import type { QueryFailure } from "../protocol/query.ts";

export interface CrewCheck {
  /** The validation of exactly this crew. */
  validation?: CrewValidationResult;
  /** `validation`, or the previous one while `isPending`, so that typing causes no flicker. */
  displayedValidation?: CrewValidationResult;
  /** Whether an answer is expected soon, which it is not while disconnected. */
  isPending: boolean;
  failure?: QueryFailure;
}

export function useCrewCheck(connection: Connection, crew: CrewFile): CrewCheck {
  const result = useQueryResult(async () => {
    const { appraisal } = await connection.sendRequest({ type: "CheckCrew", crew }, "Appraised");
    return { crew, validation: appraisal };
  }, [connection, crew]);
  if (result?.refusal) return { isPending: false, failure: result };
  const latestValidation = result?.response.validation;
  if (result?.response.crew === crew) {
    return {
      validation: latestValidation,
      displayedValidation: latestValidation,
      isPending: false,
    };
  }
  const isPending = connection.status.value === "connected";
  return { displayedValidation: isPending ? latestValidation : undefined, isPending };
}
