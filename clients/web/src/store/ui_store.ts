/** UI state of the match screen: selection, timeline, animations, dialogs and command input. */

import { computed, effect, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { shouldAnimate } from "../components/reduced_motion.ts";
import { showToast } from "../components/toasts.tsx";
import type { Command, Figure, Pinged, State } from "../protocol/messages.ts";
import { getStartSeq, type Step } from "../protocol/steps.ts";
import { AnimationQueue } from "./animations.ts";
import { ChatStore } from "./chat_store.ts";
import { CommandLifecycle, type CommandRequest } from "./command_lifecycle.ts";
import { Confirmation } from "./confirmation.ts";
import type { MatchListener, MatchStore } from "./match_store.ts";
import type { PlacementTool } from "./placement_tool.ts";
import { isSameTurn, persistPreparedCommand, watchCommandExpiry } from "./prepared_command.ts";
import { Selection } from "./selection.ts";
import { revertState } from "./state_playback.ts";
import { Timeline } from "./timeline.ts";

export class UiStore implements MatchListener {
  readonly match: MatchStore;
  readonly timeline: Timeline;
  readonly lifecycle: CommandLifecycle;
  readonly selection: Selection;
  readonly confirmation: Confirmation;
  readonly chat: ChatStore;
  readonly animations = new AnimationQueue();
  /** The absent seat that the GM is acting for, and the reason sent with each command. */
  readonly actingFor = signal<{ seat: string; reason: string } | null>(null);
  /** The open dialog. It is stored here because a rewind may unmount the component that opened it. */
  readonly dialog = signal<ComponentChildren>(null);
  /** Non-null while the GM is choosing a point on the table for a ruling. */
  readonly placementTool = signal<PlacementTool | null>(null);

  /** The past state selected on the timeline, or else the live state. */
  readonly displayedState = computed<State>(() =>
    this.timeline.pastState.value?.state ?? this.match.replica.state.value
  );
  /** `displayedState` without the actions that await playback, unless motion is reduced. */
  readonly drawnState = computed<State>(() =>
    revertState(
      this.displayedState.value,
      this.animations.queuedAnimations.value.filter(() => shouldAnimate()),
    )
  );
  /** Whether playback has yet to reach the turn of `displayedState`. */
  readonly isDrawingEarlierTurn = computed(() =>
    !isSameTurn(this.drawnState.value, this.displayedState.value)
  );
  /** The condition labels of the figures in `displayedState`, by figure id. */
  readonly conditions = computed<Record<string, string[] | undefined>>(() =>
    this.timeline.pastState.value?.conditions ?? this.match.replica.conditions.value
  );
  /** The figures to which `seat` can give a command. */
  readonly actionableFigureIds = computed<string[]>(() => {
    const figureIds = this.timeline.isLive.value && this.selection.legalActions.value?.able || [];
    // The menu may predate a rewind that has removed a figure.
    return figureIds.filter((id) => id in this.displayedState.value.figures);
  });
  readonly canSendCommand = computed(() =>
    this.timeline.isLive.value && this.selection.menu.isCurrent.value &&
    !this.lifecycle.submission.value
  );
  readonly canConfirmCommand = computed(() =>
    this.canSendCommand.value && this.selection.isPreviewCurrent.value &&
    this.selection.preview.value?.objection === null
  );
  /** Whether the command in the preview is the one that is waiting for a connection. */
  readonly isPreviewQueued = computed(() =>
    this.lifecycle.submission.value?.status === "queued" &&
    JSON.stringify(this.lifecycle.submittedCommand.value) ===
      JSON.stringify(this.selection.latestPreview.value?.command)
  );

  constructor(match: MatchStore) {
    this.match = match;
    this.timeline = new Timeline(
      match.connection,
      match.stepLog,
      match.replica.epoch,
      () => this.animations.isBusy,
    );
    this.lifecycle = new CommandLifecycle(match.connection, match.getStorageKey("submission"));
    const seat = computed(() => this.seat);
    this.selection = new Selection(
      match,
      seat,
      this.lifecycle.preparedCommand,
    );
    this.confirmation = new Confirmation(
      match,
      this.selection,
      seat,
      (command, label) => this.sendCommand(command, label),
    );
    this.chat = new ChatStore(match);
    persistPreparedCommand(match, this.selection);
    watchCommandExpiry(match, this.selection);
    // A pointer that rests on the table would otherwise preview the applied command again.
    this.lifecycle.outcome.subscribe(() => this.selection.hoveredCommand.value = null);
    this.#animateReplayedSteps();
    this.selection.pendingCommand.subscribe((command) => command && this.#cancelEditedCommand());
    // A preview is drawn against the current state, so the table must show that state.
    this.selection.pendingCommand.subscribe((command) =>
      command && this.animations.skipQueuedAnimations()
    );
    match.setListener(this);
  }

  /** The seat that commands are sent for: the user's seat, or the one the GM is acting for. */
  get seat(): string | null {
    return this.match.ownSeat ?? this.actingFor.value?.seat ?? null;
  }

  /** Return the condition labels of `figure`, or none if it is drawn as it stood earlier. */
  listConditions(figure: Figure): string[] {
    const isCurrent = figure === this.displayedState.value.figures[figure.id];
    return isCurrent && this.conditions.value[figure.id] || [];
  }

  /** Submit `command` for `seat`, as `submitRequest` does. */
  sendCommand(command: Command, label: string): Promise<boolean> {
    const actingFor = this.actingFor.peek();
    return this.submitRequest({
      type: "Act",
      ...this.match.replica.position,
      command: actingFor ? { type: "ActFor", ...actingFor, command } : command,
    }, label);
  }

  /** Undo the step that is on screen as the latest, and no other. */
  sendUndo(): Promise<boolean> {
    return this.submitRequest({ type: "Undo", ...this.match.replica.position }, "Undo");
  }

  /** Send the pending command as the server's preview adjusted it, which is what the player saw. */
  confirmPendingCommand(): void {
    const preview = this.selection.preview.value;
    if (preview && this.canConfirmCommand.value) {
      this.confirmation.submitCommand(preview.command, preview.label, preview.forfeit);
    }
  }

  /** Close the preview, and cancel its command if that is queued. */
  cancelCommand(): void {
    if (this.isPreviewQueued.peek()) this.lifecycle.cancelSubmission();
    this.selection.clearCommand();
  }

  /** Submit `request` and return whether it was applied. The user is shown any refusal. */
  async submitRequest(request: CommandRequest, label: string): Promise<boolean> {
    const outcome = await this.lifecycle.submitRequest(request, label);
    // `CommandBanner` shows a delayed refusal, because a toast could expire unseen.
    if (outcome.status === "refused" && !outcome.isDelayed) showToast(outcome.refusal.message);
    return outcome.status === "applied";
  }

  /**
   * Submit `request` for the open dialog, and return whether it was applied.
   *
   * Closing the dialog cancels it, unless it has been sent. Throw a refusal, for the form to show.
   */
  async submitFromDialog(request: CommandRequest, label: string): Promise<boolean> {
    const dialog = this.dialog.peek();
    const pendingOutcome = this.lifecycle.submitRequest(request, label);
    const unsubscribe = this.dialog.subscribe((currentDialog) => {
      if (currentDialog !== dialog) this.lifecycle.cancelSubmission();
    });
    const outcome = await pendingOutcome.finally(unsubscribe);
    if (outcome.status === "refused") throw outcome.refusal;
    return outcome.status === "applied";
  }

  handleStep(step: Step, previousState: State): void {
    if (step.by === this.match.role) this.animations.skipQueuedAnimations();
    if (this.timeline.isLive.value) this.animations.animateStep(step, previousState);
  }

  handleStateReplaced(): void {
    this.animations.clearSteps();
    this.selection.hoveredCommand.value = null;
  }

  handleBackupRestore(): void {
    this.timeline.showLiveState();
    this.animations.clearSteps();
    this.selection.clearCommand();
    this.dialog.value = null;
  }

  handlePing(ping: Pinged): void {
    this.animations.showPing(ping);
  }

  /** Cancel a queued command once its preview is edited, or the unedited one would be sent. */
  #cancelEditedCommand(): void {
    if (!this.isPreviewQueued.peek()) return;
    this.lifecycle.cancelSubmission();
    showToast("You changed the order, so it was not sent. Confirm it when the connection is back.");
  }

  /** Animate a past step whenever the timeline advances by exactly that step. */
  #animateReplayedSteps(): void {
    let previousPastState: { seq: number; state: State } | null = null;
    effect(() => {
      const pastState = this.timeline.pastState.value;
      if (pastState?.seq === previousPastState?.seq) return;
      const step = this.match.stepLog.steps.peek().find(({ seq }) => seq === pastState?.seq);
      this.animations.clearSteps();
      if (step && previousPastState?.seq === getStartSeq(step)) {
        this.animations.animateStep(step, previousPastState.state);
      }
      previousPastState = pastState;
    });
  }
}
