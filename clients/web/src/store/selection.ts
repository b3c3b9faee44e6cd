/** The selected figure and pending command, with the server's legal actions and previews. */

import { batch, computed, effect, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { FieldGroup } from "../components/field_group.ts";
import { isPageVisible } from "../components/page_visibility.ts";
import type { Command, GetPreview, Point, Preview, ReachPolygons } from "../protocol/messages.ts";
import { Query, type QueryFailure } from "../protocol/query.ts";
import { ActionMenu, type Menu } from "./action_menu.ts";
import { getAimPoint, getTargetId } from "./command_targets.ts";
import type { MatchStore } from "./match_store.ts";

export interface LabeledCommand {
  command: Command;
  label: string;
  /** The probability that its attack hits or its roll succeeds, if the server gives one. */
  chance?: number | null;
}

export class Selection {
  readonly figureId = signal<string | null>(null);
  /** The command that awaits confirmation: `CommandLifecycle.preparedCommand`. */
  readonly pendingCommand: Signal<Command | null>;
  /** The number fields that edit `pendingCommand`. */
  readonly commandFields = new FieldGroup();
  /** The command under the pointer, previewed while `pendingCommand` is null. */
  readonly hoveredCommand = signal<Command | null>(null);

  readonly menu: ActionMenu;
  /** The content of `menu`. */
  readonly legalActions: ReadonlySignal<Menu | null>;
  /** The last preview received, which describes the previous command until an edit is answered. */
  readonly latestPreview: ReadonlySignal<Preview | null>;
  /** `latestPreview`, or null if it describes another command and there is no connection. */
  readonly preview: ReadonlySignal<Preview | null>;
  readonly previewFailure: ReadonlySignal<QueryFailure | null>;
  /** Whether `preview` matches the game state, and `pendingCommand` as `commandFields` show it. */
  readonly isPreviewCurrent: ReadonlySignal<boolean>;
  /** Whether the match is waiting for this player to answer a pending choice. */
  readonly hasPendingChoice: ReadonlySignal<boolean>;

  /** Whether the selected figure can act, but `legalActions` still lists the previous one's. */
  readonly isLoadingFigure = computed(() =>
    this.#isFigureListed("able") && this.legalActions.value?.figure !== this.figureId.value
  );
  /** Whether the actions on show are for another figure, or for an earlier position. */
  readonly isLoadingActions = computed(() =>
    this.isLoadingFigure.value || (this.#isFigureListed("able") && !this.menu.isCurrent.value)
  );
  /** The actions of the figure that `legalActions` lists. */
  readonly listedActions = computed<LabeledCommand[]>(() => {
    const { actions = [], labels = [], chances = [], figure } = this.legalActions.value ?? {};
    return actions
      .map((command, index) => ({ command, label: labels[index], chance: chances[index] }))
      .filter(({ command }) => "figure" in command && command.figure === figure);
  });
  /** The selected figure's legal actions, or none until they arrive. */
  readonly figureActions = computed<LabeledCommand[]>(() =>
    this.legalActions.value?.figure === this.figureId.value ? this.listedActions.value : []
  );
  /** The selected figure's reach, or null until it arrives for this position and kind of move. */
  readonly reach = computed<ReachPolygons | null>(() => {
    const reach = this.#getListedReach();
    return this.menu.isCurrent.value && reach?.with_power === this.shouldUseFreeMove.value
      ? reach
      : null;
  });
  readonly canWalk = computed(() => this.#isFigureListed("can_move"));
  readonly hasFreeMove = computed(() => this.#isFigureListed("can_power_move"));
  readonly canMove = computed(() => this.canWalk.value || this.hasFreeMove.value);
  readonly shouldUseFreeMove = computed(() => {
    if (!this.canWalk.value || !this.hasFreeMove.value) return this.hasFreeMove.value;
    return this.menu.freeMovePreference.value ?? this.#getListedReach()?.with_power ?? false;
  });

  /** Whether `pendingCommand` has an aim point, or its preview reports that it needs one. */
  readonly isAiming = computed<boolean>(() => {
    const command = this.pendingCommand.value;
    return !!command &&
      (getAimPoint(command) !== null ||
        this.latestPreview.value?.objection?.code === "point_needed");
  });

  readonly #match: MatchStore;
  /** The latest tap that needs the selected figure's actions, while they are loading. */
  #deferredTap: (() => void) | null = null;

  constructor(
    match: MatchStore,
    seat: ReadonlySignal<string | null>,
    pendingCommand: Signal<Command | null>,
  ) {
    const { connection, replica } = this.#match = match;
    this.pendingCommand = pendingCommand;
    this.menu = new ActionMenu(match, seat, this.figureId);
    this.legalActions = this.menu.content;

    const previewedCommand = computed(() => this.pendingCommand.value ?? this.hoveredCommand.value);
    const previewRequest = computed(() => {
      replica.stateVersion.value; // Refetch when the game state changes.
      return previewedCommand.value &&
        { type: "GetPreview" as const, command: previewedCommand.value, seat: seat.value };
    });
    const previewQuery = new Query((request: Omit<GetPreview, "id">) =>
      connection.sendRequest(request, "Previewed")
    );
    effect(() => {
      if (isPageVisible.value || !previewRequest.value) {
        previewQuery.setRequest(previewRequest.value);
      }
    });
    const previewResult = previewQuery.result;
    this.latestPreview = computed(() => previewResult.value?.response?.preview ?? null);
    this.preview = computed(() =>
      connection.status.value === "connected" ||
        previewResult.value?.request.command === previewedCommand.value
        ? this.latestPreview.value
        : null
    );
    this.previewFailure = computed(() => previewResult.value?.refusal ? previewResult.value : null);
    this.isPreviewCurrent = computed(() =>
      !!this.pendingCommand.value && previewResult.value?.request === previewRequest.value &&
      this.commandFields.isValid.value
    );

    // Select the next actionable figure when the selected one can no longer act, to save a tap.
    // The menu of another figure in the same position must not take the selection back.
    const turnKey = computed(() =>
      this.menu.isCurrent.value &&
      JSON.stringify([replica.stateVersion.value, this.legalActions.value?.able])
    );
    let hadActionableFigures = false;
    turnKey.subscribe((key) => {
      const actionableIds = key && this.legalActions.peek()?.able;
      // A failed query lists no figures and neither does a pause, but the turn has not ended.
      if (!actionableIds || (replica.room.peek().paused !== null && this.pendingCommand.peek())) {
        return;
      }
      const shouldSelectNext = (hadActionableFigures || actionableIds.length > 0) &&
        !actionableIds.includes(this.figureId.peek() ?? "");
      if (shouldSelectNext) this.selectFigure(actionableIds[0] ?? null);
      hadActionableFigures = actionableIds.length > 0;
    });

    // A pending choice can arrive out of turn. Select its figure, so that no preview hides it.
    const choosingFigureId = computed(() => {
      const figureId = replica.state.value.pending?.figure;
      return figureId && this.legalActions.value?.able.includes(figureId) ? figureId : null;
    });
    this.hasPendingChoice = computed(() => choosingFigureId.value !== null);
    choosingFigureId.subscribe((figureId) => {
      // After a pause or a reload, the prepared command may already be the answer to the choice.
      const isAnswerPrepared = figureId === this.figureId.peek() &&
        this.figureActions.peek().some(({ command }) =>
          command.type === this.pendingCommand.peek()?.type
        );
      if (figureId && !isAnswerPrepared) this.selectFigure(figureId);
    });

    this.pendingCommand.subscribe(() => this.#deferredTap = null);
    this.isLoadingActions.subscribe((isLoading) => {
      const handleTap = this.#deferredTap;
      this.#deferredTap = null;
      if (!isLoading && this.figureActions.peek().length > 0) handleTap?.();
    });
  }

  selectFigure(figureId: string | null): void {
    batch(() => {
      this.figureId.value = figureId;
      this.menu.freeMovePreference.value = null;
      this.clearCommand();
    });
  }

  selectNextFigure(): void {
    const actionableIds = this.legalActions.value?.able ?? [];
    if (actionableIds.length === 0) return;
    const selectedIndex = actionableIds.indexOf(this.figureId.value ?? "");
    this.selectFigure(actionableIds[(selectedIndex + 1) % actionableIds.length]);
  }

  clearCommand(): void {
    this.pendingCommand.value = this.hoveredCommand.value = this.#deferredTap = null;
  }

  buildMoveCommand(destination: Point): Command | null {
    const figureId = this.figureId.value;
    if (!figureId || !this.canMove.value) return null;
    return {
      type: "Move",
      figure: figureId,
      to: destination,
      with_power: this.shouldUseFreeMove.value,
    };
  }

  /** Return `pendingCommand` aimed at `point`, or null if it takes no aim point. */
  buildAimedCommand(point: Point): Command | null {
    return this.isAiming.value ? { ...this.pendingCommand.value, at: point } as Command : null;
  }

  /** Return the selected figure's legal actions on the figure, loot or door `targetId`. */
  listActionsForTarget(targetId: string): LabeledCommand[] {
    return this.figureActions.value.filter(({ command }) => getTargetId(command) === targetId);
  }

  /** Call `handleTap` now or, if the selected figure's actions are on their way, when they arrive. */
  runWithActions(handleTap: () => void): void {
    const isConnected = this.#match.connection.status.value === "connected";
    if (this.isLoadingActions.value && isConnected) this.#deferredTap = handleTap;
    else handleTap();
  }

  #getListedReach(): ReachPolygons | null {
    const menu = this.legalActions.value;
    return menu?.figure === this.figureId.value ? menu.reach : null;
  }

  #isFigureListed(listName: "able" | "can_move" | "can_power_move"): boolean {
    return this.legalActions.value?.[listName].includes(this.figureId.value ?? "") ?? false;
  }
}
