/** The play and ruler tools of a match's table. Add an interaction mode by implementing `Tool`. */

import { signal } from "@preact/signals";
import { BASE_RADIUS, type Figure, type Point } from "../protocol/messages.ts";
import { findObjectPoint, getAimPoint } from "../store/command_targets.ts";
import {
  buildDeployCommand,
  deployFigure,
  findFigureToDeploy,
  isDeploying,
} from "../store/deployment.ts";
import {
  findRetargetedPower,
  handleFigureTap,
  handlePointTap,
  suggestCommandForFigure,
  suggestCommandForPoint,
} from "../store/targeting.ts";
import type { DragHandler, Tool } from "../store/tool.ts";
import type { UiStore } from "../store/ui_store.ts";
import type { Camera } from "./camera.ts";
import { measureDistance } from "./geometry.ts";

/** The minimum hit radius of a tap, at any zoom level. */
export const HIT_RADIUS_PIXELS = 13;

export class PlayTool implements Tool {
  readonly name = "Play";
  readonly icon = "pointer";
  readonly shortcut = "V";
  readonly #ui: UiStore;
  readonly #camera: Camera;

  constructor(ui: UiStore, camera: Camera) {
    this.#ui = ui;
    this.#camera = camera;
  }

  handleTap(point: Point): void {
    const ui = this.#ui, { selection } = ui;
    const figure = this.#findFigureAt(point), figureToDeploy = findFigureToDeploy(ui);
    const retargetedCommand = findRetargetedPower(
      ui,
      figure?.id ?? this.#findLootOrFeatureAt(point),
    );
    if (retargetedCommand) return void (selection.pendingCommand.value = retargetedCommand);
    if (this.#aimPendingCommand(point)) return;
    if (figure) return handleFigureTap(ui, figure);
    if (figureToDeploy) return void deployFigure(ui, figureToDeploy, point);
    const pendingCommand = selection.pendingCommand.value;
    if (
      pendingCommand?.type === "Move" &&
      measureDistance(pendingCommand.to, point) <= this.#hitRadius
    ) {
      return ui.confirmPendingCommand();
    }
    handlePointTap(ui, point, this.#findLootOrFeatureAt(point));
  }

  handleHover(point: Point | null): void {
    const ui = this.#ui, { hoveredCommand } = ui.selection;
    const figure = point && this.#findFigureAt(point), figureToDeploy = findFigureToDeploy(ui);
    if (!point) hoveredCommand.value = null;
    else if (figure) hoveredCommand.value = suggestCommandForFigure(ui, figure);
    else if (figureToDeploy) hoveredCommand.value = buildDeployCommand(ui, figureToDeploy, point);
    else hoveredCommand.value = suggestCommandForPoint(ui, point, this.#findLootOrFeatureAt(point));
  }

  startDrag(startPoint: Point): DragHandler | null {
    const ui = this.#ui, { selection } = ui;
    const aimPoint = selection.preview.value && getAimPoint(selection.preview.value.command);
    if (aimPoint && selection.buildAimedCommand(startPoint)) {
      const isOnAimPoint = measureDistance(aimPoint, startPoint) <= 2 * this.#hitRadius;
      return isOnAimPoint
        ? {
          handleMove: (point) =>
            selection.pendingCommand.value = selection.buildAimedCommand(point),
        }
        : null;
    }
    const figure = this.#findFigureAt(startPoint);
    if (!figure || figure.seat !== ui.seat) return null;
    if (isDeploying(ui)) {
      return {
        handleMove: (point) =>
          selection.hoveredCommand.value = buildDeployCommand(ui, figure, point),
        handleDrop: (point) => deployFigure(ui, figure, point),
      };
    }
    if (!ui.actionableFigureIds.value.includes(figure.id)) return null;
    if (selection.figureId.value !== figure.id) selection.selectFigure(figure.id);
    return selection.canMove.value
      ? {
        handleMove: (point) =>
          selection.runWithActions(() =>
            selection.pendingCommand.value = selection.buildMoveCommand(point)
          ),
      }
      : null;
  }

  handleDeactivate(): void {
    this.#ui.selection.hoveredCommand.value = null;
  }

  get #hitRadius(): number {
    return Math.max(1.2 * BASE_RADIUS, HIT_RADIUS_PIXELS / this.#camera.scale.value);
  }

  #findFigureAt(point: Point): Figure | null {
    const { figures } = this.#ui.drawnState.value;
    return figures[this.#findNearestId(figures, point) ?? ""] ?? null;
  }

  /** Aim the pending command at `point`. Return false if it cannot be aimed at a point. */
  #aimPendingCommand(point: Point): boolean {
    const { selection, timeline } = this.#ui;
    const command = timeline.isLive.value && selection.buildAimedCommand(point);
    if (command) selection.pendingCommand.value = command;
    return !!command;
  }

  #findLootOrFeatureAt(point: Point): string | null {
    const state = this.#ui.displayedState.value;
    const features = Object.keys(state.features)
      .map((id) => [id, { at: findObjectPoint(state, id) }]);
    return this.#findNearestId({ ...Object.fromEntries(features), ...state.loot }, point);
  }

  #findNearestId(objectsById: Record<string, { at: Point | null }>, point: Point): string | null {
    const [nearest] = Object.entries(objectsById)
      .map(([id, { at }]) => ({ id, distance: at ? measureDistance(at, point) : Infinity }))
      .sort((a, b) => a.distance - b.distance);
    return nearest && nearest.distance <= this.#hitRadius ? nearest.id : null;
  }
}

export class RulerTool implements Tool {
  readonly name = "Ruler";
  readonly icon = "ruler";
  readonly shortcut = "R";
  readonly endpoints = signal<[Point, Point] | null>(null);
  #anchor: Point | null = null;

  handleTap(point: Point): void {
    this.endpoints.value = [this.#anchor ?? point, point];
    this.#anchor = this.#anchor ? null : point;
  }

  handleHover(point: Point | null): void {
    if (point && this.#anchor) this.endpoints.value = [this.#anchor, point];
  }

  startDrag(startPoint: Point): DragHandler {
    this.#anchor = null;
    return { handleMove: (point) => this.endpoints.value = [startPoint, point] };
  }

  handleDeactivate(): void {
    this.#anchor = this.endpoints.value = null;
  }
}
