/** The match screen's layout: header, main view, docks and dialogs. */

import { signal, useComputed } from "@preact/signals";
import { DieInputDialog } from "../actions/die_input.tsx";
import { ForfeitDialog } from "../actions/forfeit_dialog.tsx";
import { ConnectionStatus } from "../components/connection_status.tsx";
import { Logo } from "../components/logo.tsx";
import { CrewLists } from "../crews/crew_lists.tsx";
import { MatchTableEditor } from "../editor/match_table_editor.tsx";
import { LatestStep } from "../log/latest_step.tsx";
import { buildLink } from "../protocol/links.ts";
import { findHostAlias } from "../protocol/saved_tokens.ts";
import { StoreContext, useUi } from "../store/context.ts";
import type { UiStore } from "../store/ui_store.ts";
import { TableView } from "../table/table_view.tsx";
import { Legend } from "../table/terrain.tsx";
import { type Panel, PANELS } from "./panels.ts";
import { SeatList } from "./seats.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { StatusBanners } from "./status_banners.tsx";
import { TabPanel } from "./tab_panel.tsx";
import { TurnBanner } from "./turn_banner.tsx";

const WIDE_LAYOUT_QUERY = matchMedia("(min-width: 1100px)");
const isWideLayout = signal(WIDE_LAYOUT_QUERY.matches);
WIDE_LAYOUT_QUERY.addEventListener("change", ({ matches }) => isWideLayout.value = matches);

export function MatchScreen({ ui }: { ui: UiStore }) {
  useShortcuts(ui);
  const availablePanels = useComputed(() =>
    PANELS.filter((panel) => panel.isAvailable?.(ui) ?? true)
  );
  const listDockedPanels = (dock: Panel["dock"]) =>
    availablePanels.value.filter((panel) => (isWideLayout.value ? panel.dock : "tabs") === dock);
  const hostAlias = findHostAlias();
  return (
    <StoreContext.Provider value={ui}>
      <div class="match-screen" data-wide={isWideLayout.value}>
        <header class="top-bar dark-theme">
          {hostAlias
            ? (
              <a href={buildLink(hostAlias)} aria-label="Skirmish: your matches">
                <Logo />
              </a>
            )
            : <Logo />}
          <TurnBanner />
          <SeatList />
          <ConnectionStatus connection={ui.match.connection} />
        </header>
        <Dock position="left" panels={listDockedPanels("left")} />
        <MainView />
        <Dock position="bottom" panels={listDockedPanels("bottom")} />
        <TabPanel key={isWideLayout.value} panels={listDockedPanels("tabs")} />
        <ActiveDialog />
        <MatchTableEditor />
        <ForfeitDialog />
        <DieInputDialog />
      </div>
    </StoreContext.Provider>
  );
}

function ActiveDialog() {
  return <>{useUi().dialog.value}</>;
}

function Dock({ position, panels }: { position: Panel["dock"]; panels: Panel[] }) {
  if (panels.length === 0) return null;
  return (
    <div class="dock" data-position={position}>
      {panels.map(({ name, Content }) => (
        <section key={name} class="panel" aria-label={name}>
          <h2 class="visually-hidden">{name}</h2>
          <Content />
        </section>
      ))}
    </div>
  );
}

function MainView() {
  const { displayedState, timeline } = useUi();
  const table = useComputed(() => displayedState.value.table).value;
  return (
    <main class="main-view" data-historical={!timeline.isLive.value}>
      <StatusBanners />
      {table ? <TableView table={table} /> : <CrewLists />}
      {table && isWideLayout.value && <Legend table={table} />}
      <LatestStep />
    </main>
  );
}
