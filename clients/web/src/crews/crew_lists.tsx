/** The list of each crew's figures. In open play, it replaces the table view. */

import { SideMarker } from "../components/side_marker.tsx";
import { CREATURES, type Figure } from "../protocol/messages.ts";
import { listTargetIds } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import { handleFigureTap } from "../store/targeting.ts";
import { CrewIssuesButton } from "./crew_approval.tsx";
import { FigureIcon } from "./figure_badge.tsx";
import { ConditionTags } from "./figure_card.tsx";
import { HealthDisplay } from "./health_display.tsx";

export function CrewLists() {
  const { drawnState, seat: userSeat } = useUi();
  const { crews, figures } = drawnState.value;
  const seats = Object.keys(crews).sort((a, b) => Number(b === userSeat) - Number(a === userSeat));
  if (Object.values(figures).some(({ seat }) => seat === CREATURES)) seats.push(CREATURES);
  return (
    <div class="crew-lists">
      {seats.map((seat) => (
        <section key={seat} data-side={seat} aria-label={seat in crews ? `${seat} crew` : seat}>
          <h2>
            <SideMarker seat={seat} /> {crews[seat]?.name ?? "Creatures"}
          </h2>
          <ul>
            {Object.values(figures).filter((figure) =>
              figure.seat === seat
            ).map((figure) => <FigureRow key={figure.id} figure={figure} />)}
          </ul>
          <CrewIssuesButton seat={seat} />
        </section>
      ))}
    </div>
  );
}

function FigureRow({ figure }: { figure: Figure }) {
  const ui = useUi(), state = ui.drawnState.value;
  const pendingCommand = ui.selection.pendingCommand.value;
  const isTargeted = pendingCommand !== null && listTargetIds(pendingCommand).includes(figure.id);
  const isStanding = figure.status === "standing";
  const hasFinishedActivation = isStanding && figure.activated && state.turn.active !== figure.id &&
    !state.result;
  return (
    <li>
      <button
        type="button"
        class="figure-row"
        aria-pressed={ui.selection.figureId.value === figure.id}
        data-targeted={isTargeted}
        data-out-of-action={!isStanding}
        onClick={() => handleFigureTap(ui, figure)}
      >
        <FigureIcon figure={figure} />
        <span class="figure-label">
          <strong>{figure.profile.name}</strong>{" "}
          <small>{figure.profile.role}{hasFinishedActivation && " · done"}</small>
          {isTargeted && <span class="tag is-target">target</span>}
          <ConditionTags figure={figure} />
        </span>
        <HealthDisplay state={state} figure={figure} />
      </button>
    </li>
  );
}
