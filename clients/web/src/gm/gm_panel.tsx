/** The GM panel: open disputes, match controls, and rulings on figures and seats. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { Select } from "../components/fields.tsx";
import { ReasonDialog } from "../dialogs/reason_form.tsx";
import { useRuling } from "../dialogs/use_ruling.ts";
import { DisputeList } from "../disputes/disputes.tsx";
import { openEditor } from "../editor/table_drafts.ts";
import { useMatch, useUi } from "../store/context.ts";
import { getPlayerName } from "../text/format.ts";
import { FigureRulings } from "./figures.tsx";
import { PauseDialog } from "./pause.tsx";
import { ReplaceLinkDialog } from "./replace_link.tsx";
import { SeatRulings } from "./seats.tsx";

export function GmPanel() {
  const { replica } = useMatch(), { dialog } = useUi();
  const { result, table, turn } = replica.state.value,
    isRunning = replica.room.value.paused === null;
  return (
    <div class="info-panel stack">
      <DisputeList />
      <h3>The match</h3>
      <div class="button-grid">
        {!result && (
          <Button
            icon={isRunning ? "pause" : "play"}
            onClick={() => dialog.value = <PauseDialog shouldPause={isRunning} />}
          >
            {isRunning ? "Pause play" : "Resume play"}
          </Button>
        )}
        {table && !result && turn.phase === "setup" && (
          <Button onClick={openEditor}>Edit the table</Button>
        )}
        <Button onClick={() => dialog.value = <ReplaceLinkDialog />}>Replace a link</Button>
        {!result && (
          <Button onClick={() => dialog.value = <EndMatchDialog />}>
            End the match
          </Button>
        )}
      </div>
      <p class="hint">To rewind or fork, find the moment on the timeline.</p>
      {!result && (
        <>
          <h3>Figures</h3>
          {turn.phase === "setup"
            ? <p class="hint">Rulings on figures wait for the first round.</p>
            : <FigureRulings />}
          <h3>Seats</h3>
          <SeatRulings />
        </>
      )}
    </div>
  );
}

function EndMatchDialog() {
  const { replica } = useMatch(), sendRuling = useRuling();
  const winner = useSignal<string | null>(null);
  const seatOptions = Object.keys(replica.state.value.crews).map((value) => ({
    value,
    name: getPlayerName(replica.room.value, value),
  }));
  return (
    <ReasonDialog
      title="End the match?"
      submitLabel="End it"
      isDestructive
      onSubmit={(reason) => sendRuling({ type: "EndMatch", reason, winner: winner.value })}
    >
      <Select
        label="Winner"
        options={[{ value: null, name: "Whoever leads on the score" }, ...seatOptions]}
        value={winner.value}
        onChange={(seat) => winner.value = seat}
      />
      <p>The dice secret is published. A rewind can still resume the match, with fresh dice.</p>
    </ReasonDialog>
  );
}
