/** Entry point: routes the URL to a screen and renders it. */

import { signal } from "@preact/signals";
import { render, type VNode } from "preact";
import { CrewBuilder } from "./builder/builder.tsx";
import { isBuilderOpen } from "./builder/builder_store.ts";
import { ErrorBoundary } from "./components/error_boundary.tsx";
import { isLabOpen } from "./components/overlay_route.ts";
import { installPressGuard } from "./components/press_guard.ts";
import { showToast, Toasts } from "./components/toasts.tsx";
import { ConnectScreen } from "./home/connect_screen.tsx";
import { HomeScreen } from "./home/home.tsx";
import { LabScreen } from "./lab/lab.tsx";
import { buildLink, parseLink } from "./protocol/links.ts";
import { getAddressToken, resolveToken, savePendingToken } from "./protocol/saved_tokens.ts";
import { MatchScreen } from "./screen/match_screen.tsx";
import { Session } from "./session.ts";
import { listOpenSubmissions } from "./store/open_submissions.ts";

const currentSession = signal<Session | null>(null);
const hasUnknownAlias = signal(false);

/** Open a session for the URL fragment, and remove any token from it. The role sets the screen. */
function handleHashChange(): void {
  const { token: tokenOrAlias, moment } = parseLink(location.hash);
  const token = resolveToken(tokenOrAlias);
  hasUnknownAlias.value = tokenOrAlias !== "" && token === null;
  if (token === tokenOrAlias) {
    savePendingToken(token);
    history.replaceState(history.state, "", buildLink(getAddressToken(token), moment));
  }
  if (token !== currentSession.value?.token) {
    reportOpenSubmission();
    currentSession.value?.close();
    currentSession.value = token ? new Session(token) : null;
  }
  currentSession.value?.seekToMoment(moment);
}

/** Say what becomes of the current match's open command: `beforeunload` misses a hash change. */
function reportOpenSubmission(): void {
  const submission = currentSession.value?.ui.value?.lifecycle.submission.value;
  if (!submission) return;
  const status = submission.status === "sent" ? "has no answer yet" : "has not been sent";
  showToast(`“${submission.label}” ${status}. This tab keeps it until you return to that match.`);
}

/** Make the browser ask before it closes a tab that holds a command. */
function handleBeforeUnload(event: BeforeUnloadEvent): void {
  if (listOpenSubmissions(currentSession.value?.ui.value ?? null).length === 0) return;
  event.preventDefault();
  event.returnValue = true; // Chrome before 119 ignores `preventDefault`.
}

function App() {
  const screen = renderScreen(currentSession.value);
  // `MatchScreen` renders the toasts itself, below its status banners.
  return <>{screen}{screen.type !== MatchScreen && <Toasts />}</>;
}

function renderScreen(session: Session | null): VNode {
  const ui = session?.ui.value ?? null;
  if (!session || session.connection.refusal.value || (!ui && !session.isHost.value)) {
    return (
      <ConnectScreen
        connection={session?.connection}
        hasUnknownAlias={hasUnknownAlias.value}
        openSubmissions={listOpenSubmissions(ui)}
      />
    );
  }
  const { connection } = session;
  if (isLabOpen.value) {
    return <LabScreen connection={connection} state={ui?.match.replica.state.peek()} />;
  }
  if (isBuilderOpen.value) return <CrewBuilder connection={connection} match={ui?.match ?? null} />;
  return ui ? <MatchScreen key={session} ui={ui} /> : <HomeScreen connection={connection} />;
}

installPressGuard();
addEventListener("beforeunload", handleBeforeUnload);
addEventListener("hashchange", handleHashChange);
handleHashChange();
document.body.replaceChildren();
render(
  <ErrorBoundary>
    <App />
  </ErrorBoundary>,
  document.body,
);
