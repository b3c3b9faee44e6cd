/** The table editor's canvas: the plan, the selection, the pending shape and the toolbars. */

import { useMemo } from "preact/hooks";
import { IconButton } from "../components/icon.tsx";
import { BASE_RADIUS, INCH, type Point } from "../protocol/messages.ts";
import { formatPolygonPath, formatPolylinePath, measureDistance } from "../table/geometry.ts";
import { Caption, Cursor, RulerOverlay } from "../table/overlays.tsx";
import { CameraTransform, Viewport, ZoomButtons } from "../table/viewport.tsx";
import { formatInches } from "../text/format.ts";
import type { EditorController } from "./editor_controller.ts";
import { PlanView } from "./plan_view.tsx";
import { getShapePoints, isPolyline } from "./shapes.ts";

type CanvasProps = { controller: EditorController };

export function EditorCanvas({ controller }: CanvasProps) {
  const camera = controller.camera.value, activeTool = controller.activeTool.value;
  const viewportController = useMemo(() => ({
    camera,
    activeTool: controller.activeTool,
    handleKey: (key: string, isFineStep: boolean) => controller.handleKey(key, isFineStep),
  }), [controller, camera]);
  return (
    <div class="table-view">
      <Viewport label="Plan" controller={viewportController} isRepeatable>
        <CameraTransform camera={camera}>
          <PlanLayer controller={controller} />
          <SelectionOverlay controller={controller} />
          <PendingShapeOverlay controller={controller} />
          <RulerOverlay endpoints={controller.ruler.endpoints} />
          <Cursor point={controller.cursor} />
        </CameraTransform>
      </Viewport>
      <div class="toolbar">
        <ZoomButtons camera={camera} />
      </div>
      <div class="editor-toolbar dark-theme" role="group" aria-label="Tools">
        {controller.tools.map((tool) => (
          <IconButton
            key={tool.name}
            icon={tool.icon}
            label={tool.name}
            shortcut={tool.shortcut}
            isPressed={tool === activeTool}
            onClick={() => controller.selectTool(tool)}
          />
        ))}
      </div>
    </div>
  );
}

function PlanLayer({ controller }: CanvasProps) {
  const plan = controller.editorStore.validator.repairedPlan, { width, height } = plan;
  const listGridOffsets = (length: number) =>
    Array.from({ length: length / INCH }, (_, index) => (index + 1) * INCH);
  const gridLines = [
    ...listGridOffsets(width).map((x) => `M${x} 0V${height}`),
    ...listGridOffsets(height).map((y) => `M0 ${y}H${width}`),
  ];
  return (
    <>
      <PlanView plan={plan} />
      {controller.gridSpacing.value > 0 && <path class="snap-grid" d={gridLines.join("")} />}
    </>
  );
}

function SelectionOverlay({ controller: { editorStore } }: CanvasProps) {
  const { selectedShape } = editorStore, plan = editorStore.displayedPlan.value;
  if (!selectedShape) return null;
  const points = getShapePoints(plan, selectedShape);
  if (points.length === 1) {
    return (
      <circle class="selection-outline" cx={points[0][0]} cy={points[0][1]} r={1.5 * BASE_RADIUS} />
    );
  }
  return (
    <>
      <path
        class="selection-outline"
        d={(isPolyline(plan, selectedShape) ? formatPolylinePath : formatPolygonPath)(points)}
      />
      <VertexHandles points={points} selectedIndex={selectedShape.vertexIndex} />
    </>
  );
}

function PendingShapeOverlay({ controller }: CanvasProps) {
  const pendingPoints = controller.pendingPoints.value,
    hoverPoint = controller.hoverPoint.value,
    { buildPreviewPath } = controller.activeTool.value;
  const points = hoverPoint ? [...pendingPoints, hoverPoint] : pendingPoints,
    lastPoint = pendingPoints.at(-1);
  if (points.length === 0) return null;
  const lengths = lastPoint && hoverPoint &&
    (buildPreviewPath
      ? hoverPoint.map((coordinate, axis) => Math.abs(coordinate - lastPoint[axis]))
      : [measureDistance(lastPoint, hoverPoint)]);
  return (
    <>
      <path
        class="selection-outline"
        d={formatPolylinePath(buildPreviewPath?.(points) ?? points)}
      />
      <VertexHandles points={points} />
      {lengths && (
        <Caption
          point={hoverPoint}
          text={lengths.map((length) => formatInches(length)).join(" × ")}
        />
      )}
    </>
  );
}

function VertexHandles({ points, selectedIndex }: { points: Point[]; selectedIndex?: number }) {
  const formatDotsPath = (vertices: Point[]) => vertices.map((vertex) => `M${vertex}h0`).join("");
  return (
    <g class="vertex-handles">
      <path d={formatDotsPath(points)} />
      <path d={formatDotsPath(points.filter((_, index) => index !== selectedIndex))} />
    </g>
  );
}
