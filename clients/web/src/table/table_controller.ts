/** The controller of a match's table: camera tracking, the active tool and keyboard input. */

import { computed, effect, type Signal, signal, untracked } from "@preact/signals";
import { shouldAnimate } from "../components/reduced_motion.ts";
import { INCH, type Point, type Table } from "../protocol/messages.ts";
import { findObjectPoint, getAimPoint, getTargetId } from "../store/command_targets.ts";
import { isDeploying } from "../store/deployment.ts";
import type { Tool } from "../store/tool.ts";
import type { UiStore } from "../store/ui_store.ts";
import { getAnimationPositions } from "./animation_positions.ts";
import { Camera } from "./camera.ts";
import { clampValue } from "./geometry.ts";
import { listTrackedAnimations } from "./playback.ts";
import { PlayTool, RulerTool } from "./tools.ts";

export const ARROW_KEY_DIRECTIONS: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class TableController {
  readonly camera: Camera;
  readonly ruler = new RulerTool();
  readonly tools: Tool[];
  readonly activeTool: Signal<Tool>;
  /** The keyboard cursor, which substitutes for the mouse pointer. */
  readonly cursor = signal<Point | null>(null);
  readonly #ui: UiStore;
  readonly #table: Table;

  constructor(ui: UiStore, table: Table) {
    this.#ui = ui;
    this.#table = table;
    this.camera = new Camera(table);
    const playTool = new PlayTool(ui, this.camera);
    const pingTool: Tool = {
      name: "Ping",
      icon: "ping",
      shortcut: "P",
      handleTap: (point) => {
        this.sendPing(point);
        this.selectTool(playTool);
      },
    };
    this.tools = ui.seat || ui.match.isGm
      ? [playTool, this.ruler, pingTool]
      : [playTool, this.ruler];
    this.activeTool = signal(playTool);
  }

  selectTool(tool: Tool): void {
    this.activeTool.value.handleDeactivate?.();
    this.activeTool.value = tool;
  }

  sendPing(point: Point): void {
    if (this.#ui.seat || this.#ui.match.isGm) {
      this.#ui.match.connection.sendPing(this.#clampToTable(point));
    }
  }

  /** Return whether `key` was handled. */
  handleKey(key: string, isFineStep: boolean): boolean {
    const direction = ARROW_KEY_DIRECTIONS[key],
      shortcutTool = this.tools.find((tool) => tool.shortcut === key.toUpperCase());
    if (direction) this.#handleArrowKey(direction, isFineStep ? INCH / 4 : INCH);
    else if (shortcutTool) this.selectTool(shortcutTool);
    else if (key === "Enter" || key === " ") {
      this.activeTool.value.handleTap(this.#getCursorPoint());
    } else if (key === "Escape" && this.activeTool.value !== this.tools[0]) {
      this.selectTool(this.tools[0]);
    } else return this.camera.handleKey(key);
    return true;
  }

  /**
   * Keep the selection, animations and pings in view, and return a function that stops tracking.
   *
   * On a phone, the viewport usually shows only part of the table.
   */
  startCameraTracking(): () => void {
    const { selection, animations } = this.#ui;
    // Keep the camera on an attack or a sequence of actions until its animation ends.
    const isFollowingAnimation = computed(() =>
      (animations.hasQueuedAnimations.value && shouldAnimate()) ||
      listTrackedAnimations(animations).some((animation) =>
        getAnimationPositions(animation).attacks.length > 0
      )
    );
    const targetId = computed(() =>
      selection.pendingCommand.value && getTargetId(selection.pendingCommand.value)
    );
    const disposers = [
      watchValue(
        () => [selection.figureId.value, selection.reach.value, isFollowingAnimation.value],
        () => isFollowingAnimation.value || this.#focusSelectedFigure(),
      ),
      watchValue(
        () => this.#ui.placementTool.value,
        (tool) => this.selectTool(tool ?? this.tools[0]),
      ),
      watchValue(() => selection.figureId.value, () => this.cursor.value = null),
      watchValue(() => targetId.value, (id) => {
        if (id) this.camera.focusPoints(this.#listObjectPoints(selection.figureId.value, id));
      }),
      // Track only the start of aiming: moving the camera on every tap would make aiming difficult.
      watchValue(() => selection.isAiming.value, (isAiming) => {
        const aimPoint = isAiming && getAimPoint(selection.pendingCommand.value!);
        if (aimPoint) {
          this.camera.revealPoints([...this.#listObjectPoints(selection.figureId.value), aimPoint]);
        }
      }),
      watchValue(() => listTrackedAnimations(animations).at(-1), (animation) => {
        if (!animation) return;
        const { paths, attacks, templateOutlines } = getAnimationPositions(animation);
        const attackPoints = attacks
          .flatMap((attack) => [attack.attackerPoint, attack.targetPoint]);
        this.camera.revealPoints([
          ...Object.values(paths).flat(),
          ...attackPoints,
          ...templateOutlines.flat(),
        ]);
      }),
      watchValue(
        () => animations.pings.value.at(-1),
        (ping) => ping && this.camera.revealPoints([ping.at]),
      ),
    ];
    return () => disposers.forEach((dispose) => dispose());
  }

  #focusSelectedFigure(): void {
    const { selection, actionableFigureIds } = this.#ui;
    const points = this.#listObjectPoints(selection.figureId.value);
    if (points.length === 0 || selection.pendingCommand.value) return;
    if (actionableFigureIds.value.includes(selection.figureId.value ?? "")) {
      this.camera.focusPoints([...points, ...selection.reach.value?.fans.flat() ?? []]);
    } else this.camera.revealPoints(points);
  }

  #listObjectPoints(...ids: (string | null)[]): Point[] {
    return ids
      .map((id) => id && findObjectPoint(this.#ui.displayedState.value, id))
      .filter((point) => !!point);
  }

  #getCursorPoint(): Point {
    const ui = this.#ui;
    const zone = isDeploying(ui) && ui.displayedState.value.crews[ui.seat ?? ""].zone;
    const aimPoint = ui.selection.pendingCommand.value &&
      getAimPoint(ui.selection.pendingCommand.value);
    return this.cursor.value ?? aimPoint ??
      this.#listObjectPoints(ui.selection.figureId.value)[0] ??
      this.#clampToTable(
        zone
          ? [(zone.west + zone.east) / 2, (zone.north + zone.south) / 2]
          : this.camera.center.value,
      );
  }

  #handleArrowKey([dx, dy]: Point, distance: number): void {
    const [x, y] = this.#getCursorPoint();
    const point = this.cursor.value = this.#clampToTable([x + dx * distance, y + dy * distance]);
    this.camera.revealPoints([point]);
    this.activeTool.value.handleHover?.(point);
  }

  #clampToTable([x, y]: Point): Point {
    const { width, height } = this.#table;
    return [Math.round(clampValue(x, 0, width)), Math.round(clampValue(y, 0, height))];
  }
}

/**
 * Call `onChange` now and whenever a signal read by `getValue` changes. Return the disposer.
 *
 * Signals read by `onChange` are not tracked.
 */
function watchValue<T>(getValue: () => T, onChange: (value: T) => void): () => void {
  return effect(() => {
    const value = getValue();
    untracked(() => onChange(value));
  });
}
