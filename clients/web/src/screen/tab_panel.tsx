/** Tabbed panels: a side column in the wide layout, and a bottom sheet in the narrow one. */

import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Icon } from "../components/icon.tsx";
import { useMatch, useUi } from "../store/context.ts";
import type { Panel } from "./panels.ts";

const PANEL_HEIGHTS = ["collapsed", "half", "expanded"] as const;
const MIN_SWIPE_PIXELS = 24;

export function TabPanel({ panels }: { panels: Panel[] }) {
  const { selection, actingFor, lifecycle } = useUi();
  const selectedName = useSignal(panels[0].name);
  const heightIndex = useSignal(1);
  const selectedPanel = panels.find(({ name }) => name === selectedName.value) ?? panels[0];

  function openPanel(name: string) {
    selectedName.value = name;
    heightIndex.value = heightIndex.peek() || 1;
  }

  useSignalEffect(() => {
    // The Orders panel is where a command is confirmed, and where a concession's result is shown.
    const needsOrdersPanel = selection.pendingCommand.value || selection.hasPendingChoice.value ||
      actingFor.value || lifecycle.submittedCommand.value?.type === "Concede";
    if (needsOrdersPanel && panels[0].dock === "left") openPanel(panels[0].name);
  });

  function handleKeyDown(event: KeyboardEvent) {
    const indexOffset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!indexOffset) return;
    const nextIndex = (panels.indexOf(selectedPanel) + indexOffset + panels.length) % panels.length;
    openPanel(panels[nextIndex].name);
    document.getElementById(`tab-${panels[nextIndex].name}`)?.focus();
  }

  return (
    <aside class="tab-panel" data-height={PANEL_HEIGHTS[heightIndex.value]} aria-label="Panels">
      <ResizeHandle
        heightIndex={heightIndex.value}
        onChange={(index) =>
          heightIndex.value = index}
      />
      <div class="tab-list" role="tablist" onKeyDown={handleKeyDown}>
        {panels.map((panel) => (
          <Tab
            key={panel.name}
            panel={panel}
            isSelected={panel === selectedPanel}
            onClick={openPanel}
          />
        ))}
      </div>
      <div
        key={selectedPanel.name}
        class="panel"
        role="tabpanel"
        tabIndex={0}
        aria-labelledby={`tab-${selectedPanel.name}`}
      >
        <h2 class="visually-hidden">{selectedPanel.name}</h2>
        <selectedPanel.Content />
      </div>
    </aside>
  );
}

function Tab(props: { panel: Panel; isSelected: boolean; onClick(name: string): void }) {
  const { panel: { name, icon, listItemRevs, countOpenItems }, isSelected, onClick } = props;
  const match = useMatch();
  const lastReadRev = useRef(match.replica.rev);
  const itemRevs = listItemRevs?.(match) ?? [];
  if (isSelected) lastReadRev.current = match.replica.rev;
  const badgeCount = countOpenItems?.(match) ??
    itemRevs.filter((rev) => rev > lastReadRev.current).length;
  return (
    <button
      type="button"
      role="tab"
      id={`tab-${name}`}
      aria-selected={isSelected}
      tabIndex={isSelected ? 0 : -1}
      onClick={() => onClick(name)}
    >
      <Icon name={icon} />
      {name}
      {badgeCount > 0 && (
        <b class="unread-badge">
          {badgeCount} <span class="visually-hidden">{countOpenItems ? "open" : "unread"}</span>
        </b>
      )}
    </button>
  );
}

/** A vertical swipe changes `heightIndex` by one, and a click cycles through `PANEL_HEIGHTS`. */
function ResizeHandle(
  { heightIndex, onChange }: { heightIndex: number; onChange(heightIndex: number): void },
) {
  const pointerStartY = useRef(0), wasSwiped = useRef(false);
  return (
    <button
      type="button"
      class="resize-handle"
      aria-label="Resize the sheet"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        pointerStartY.current = event.clientY;
        wasSwiped.current = false;
      }}
      onPointerUp={({ clientY }) => {
        const upwardPixels = pointerStartY.current - clientY;
        wasSwiped.current = Math.abs(upwardPixels) > MIN_SWIPE_PIXELS;
        const nextIndex = heightIndex + Math.sign(upwardPixels);
        if (wasSwiped.current && PANEL_HEIGHTS[nextIndex]) onChange(nextIndex);
      }}
      onClick={() => wasSwiped.current || onChange((heightIndex + 1) % PANEL_HEIGHTS.length)}
    />
  );
}
