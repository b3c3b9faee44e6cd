/** A match's interactive table: its layers in draw order, and its toolbar. */

import { useLayoutEffect, useMemo } from "preact/hooks";
import { IconButton } from "../components/icon.tsx";
import { isLatestPressIgnored } from "../components/press_guard.ts";
import { PlacementMarker } from "../gm/position_field.tsx";
import type { Table } from "../protocol/messages.ts";
import { useUi } from "../store/context.ts";
import { ActionAnimations, Pings } from "./effects.tsx";
import { CommandOverlay, Cursor, EffectOverlay, RulerOverlay, SightLines } from "./overlays.tsx";
import { DeploymentZones, FigureTokens, LootTokens } from "./pieces.tsx";
import { ReachArea } from "./reach_area.tsx";
import { TableController } from "./table_controller.ts";
import { Features, Scenery } from "./terrain.tsx";
import { CameraTransform, Viewport, ZoomButtons } from "./viewport.tsx";

export function TableView({ table }: { table: Table }) {
  const ui = useUi();
  // Depend on the size, not on `table`: each past state has its own copy of it, and scrubbing the
  // timeline must not reset the camera.
  const controller = useMemo(() => new TableController(ui, table), [ui, table.width, table.height]);
  useLayoutEffect(() => controller.startCameraTracking(), [controller]);
  // Skip when a tap ends, not when it starts, so that nothing moves under the pointer.
  const skipPlayback = () => isLatestPressIgnored() || ui.animations.skipQueuedAnimations();

  return (
    <div class="table-view" onPointerUp={skipPlayback} onKeyDown={skipPlayback}>
      <Viewport label="Table" controller={controller}>
        <CameraTransform camera={controller.camera}>
          <Scenery table={table} />
          <DeploymentZones />
          <ReachArea />
          <DisplayedFeatures />
          <SightLines />
          <LootTokens />
          <FigureTokens />
          <EffectOverlay />
          <CommandOverlay />
          <ActionAnimations camera={controller.camera} />
          <Pings />
          <PlacementMarker />
          <RulerOverlay endpoints={controller.ruler.endpoints} />
          <Cursor point={controller.cursor} />
        </CameraTransform>
      </Viewport>
      <Toolbar controller={controller} />
    </div>
  );
}

function DisplayedFeatures() {
  return <Features features={useUi().drawnState.value.features} />;
}

function Toolbar({ controller }: { controller: TableController }) {
  return (
    <div class="toolbar">
      <div class="dark-theme" role="group" aria-label="Tools">
        {controller.tools.map((tool) => (
          <IconButton
            key={tool.name}
            icon={tool.icon}
            label={tool.name}
            shortcut={tool.shortcut}
            isPressed={tool === controller.activeTool.value}
            onClick={() => controller.selectTool(tool)}
          />
        ))}
      </div>
      <ZoomButtons camera={controller.camera} />
    </div>
  );
}
