/** The timeline slider and playback controls. Seeking is local and does not change the match. */

import { useComputed, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Dialog } from "../components/dialog.tsx";
import { IconButton } from "../components/icon.tsx";
import { LinkField } from "../components/invite_links.tsx";
import { ReviewDialog } from "../disputes/review.tsx";
import { RewindButton } from "../disputes/rewind_form.tsx";
import { buildLink } from "../protocol/links.ts";
import { getStepHeadline, listEvents, type Step } from "../protocol/steps.ts";
import { ForkDialog } from "../records/fork.tsx";
import { useMatch, useUi } from "../store/context.ts";
import { getMoment } from "../store/timeline.ts";
import { groupStepsByActivation, groupStepsByRound, type StepRange } from "./step_groups.ts";

export function TimelineControls() {
  const match = useMatch(), ui = useUi(), { timeline } = ui;
  const steps = timeline.steps.value,
    stepIndex = timeline.stepIndex.value,
    previousStepIndex = timeline.previousStepIndex.value,
    step = timeline.currentStep.value;
  // A review, a fork and a rewind name their step by seq, which only a live step has.
  const isArchived = timeline.archivedStep.value !== null;
  const activations = useComputed(() => groupStepsByActivation(timeline.steps.value)).value;
  // Store the step, so that the link dialog does not change when new steps arrive.
  const linkedStep = useSignal<Step | null>(null);
  const spectatorToken = match.spectatorToken.value, isLive = timeline.isLive.value;
  const previousActivationEnd =
    activations.findLast(({ lastIndex }) => lastIndex <= previousStepIndex)?.lastIndex ?? 0;
  const nextActivationEnd = activations.find(({ lastIndex }) => lastIndex > stepIndex)?.lastIndex ??
    steps.length;

  return (
    <div class="timeline-controls">
      <TimelineSlider activations={activations} />
      <div class="playback-controls">
        <IconButton
          icon="earlier"
          label="Previous activation"
          isRepeatable
          onClick={() => timeline.seekToIndex(previousActivationEnd)}
        />
        <IconButton
          icon="back"
          label="Previous step"
          isRepeatable
          shortcut=","
          onClick={() => timeline.seekToIndex(previousStepIndex)}
        />
        {timeline.isPlaying.value
          ? (
            <IconButton
              icon="pause"
              label="Pause"
              onClick={() => timeline.seekToIndex(stepIndex)}
            />
          )
          : <IconButton icon="play" label="Replay" onClick={() => timeline.startReplay()} />}
        <IconButton
          icon="forward"
          label="Next step"
          isRepeatable
          shortcut="."
          onClick={() => timeline.seekToIndex(stepIndex + 1)}
        />
        <IconButton
          icon="later"
          label="Next activation"
          isRepeatable
          onClick={() => timeline.seekToIndex(nextActivationEnd)}
        />
        <IconButton
          icon="link"
          label="Link to this moment"
          onClick={() => linkedStep.value = step ?? null}
        />
        {!isArchived && (
          <IconButton
            icon="search"
            label="Review this step"
            onClick={() => ui.dialog.value = step && <ReviewDialog step={step} />}
          />
        )}
        {match.isGm && !isArchived && (
          <IconButton
            icon="branch"
            label="Fork from here"
            onClick={() => ui.dialog.value = step && <ForkDialog step={step} />}
          />
        )}
      </div>
      <p class="timeline-caption">{step && getStepHeadline(step)}</p>
      {step && !isLive && !isArchived && stepIndex < steps.length - 1 && (
        <RewindButton targetStep={step} />
      )}
      {linkedStep.value && spectatorToken && (
        <Dialog
          title="Link to this moment"
          onClose={() => linkedStep.value = null}
        >
          <p>{getStepHeadline(linkedStep.value)}</p>
          <LinkField label="Link" link={buildLink(spectatorToken, getMoment(linkedStep.value))} />
          <p class="hint">It opens as a spectator, so it is safe to share.</p>
        </Dialog>
      )}
    </div>
  );
}

function TimelineSlider({ activations }: { activations: StepRange[] }) {
  const { stepLog } = useMatch(), { timeline } = useUi();
  const trackRef = useRef<HTMLDivElement>(null), loadAllSteps = () => stepLog.loadStepsAfter(0);
  // Load the full log on mount only in a tab, which the user opened deliberately. Below the table,
  // the slider is always mounted and rarely used.
  useEffect(() => void (trackRef.current?.closest("[role=tabpanel]") && loadAllSteps()), []);
  const steps = timeline.steps.value, stepIndex = timeline.stepIndex.value;
  const getRangeStyle = ({ firstIndex, lastIndex }: StepRange) => ({
    flexGrow: lastIndex - firstIndex + 1,
  });
  return (
    <div
      ref={trackRef}
      class="timeline-slider"
      onPointerEnter={loadAllSteps}
      onFocusIn={loadAllSteps}
    >
      <div class="timeline-rounds" aria-hidden="true">
        {groupStepsByRound(steps).map((round, roundIndex) => {
          const [roundBeganEvent] = listEvents(steps[round.firstIndex], "RoundBegan");
          const placeholder = stepLog.isComplete.value ? "" : "…";
          return (
            <span key={roundIndex} style={getRangeStyle(round)}>
              {roundBeganEvent ? `R${roundBeganEvent.round}` : placeholder}
            </span>
          );
        })}
      </div>
      <div class="timeline-activations" aria-hidden="true">
        {activations.map((activation) => (
          <i
            key={activation.firstIndex}
            data-side={steps[activation.firstIndex].by}
            style={getRangeStyle(activation)}
          />
        ))}
      </div>
      <input
        type="range"
        aria-label="Timeline"
        aria-valuetext={steps[stepIndex] &&
          `Step ${steps[stepIndex].seq}: ${getStepHeadline(steps[stepIndex])}`}
        max={Math.max(0, steps.length - 1)}
        value={stepIndex}
        onInput={({ currentTarget }) => timeline.seekToIndex(currentTarget.valueAsNumber)}
      />
    </div>
  );
}
