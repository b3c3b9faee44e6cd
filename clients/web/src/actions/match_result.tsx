/** The result of a finished match, with its reason and each crew's score. */

import { SideMarker } from "../components/side_marker.tsx";
import { buildLink } from "../protocol/links.ts";
import type { Result } from "../protocol/messages.ts";
import { findHostAlias } from "../protocol/saved_tokens.ts";
import { joinLines, listStepActions } from "../protocol/step_actions.ts";
import { ReportButton } from "../records/report.tsx";
import { useMatch } from "../store/context.ts";
import { getPlayerName } from "../text/format.ts";

export function MatchResult({ result }: { result: Result }) {
  const { replica, stepLog } = useMatch();
  // No step can follow the end of a match, so the server's explanation is the last action.
  const lastStep = stepLog.steps.value.at(-1),
    lastAction = lastStep && listStepActions(lastStep).at(-1);
  const ending = lastAction?.events.some(({ type }) => type === "MatchEnded") ? lastAction : null;
  // The table below replaces the line with the score.
  const [reason, _score, ...notes] = ending?.lines ?? [];
  const hostAlias = findHostAlias();
  return (
    <section class="match-result stack" aria-label="Result">
      {ending && <h3>{ending.heading?.text}</h3>}
      {reason && <p>{joinLines([reason, ...notes])}</p>}
      <table>
        <thead>
          <tr>
            <th>Crew</th>
            <th>Loot</th>
            <th>Not out</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(result.scores).map(([seat, { loot, figures }]) => (
            <tr key={seat} data-winner={seat === result.winner || result.together.includes(seat)}>
              <th scope="row">
                <SideMarker seat={seat} /> {getPlayerName(replica.room.value, seat)}
              </th>
              <td>{loot}</td>
              <td>{figures}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <ReportButton />
      {hostAlias && <a class="button primary" href={buildLink(hostAlias)}>Play again</a>}
    </section>
  );
}
