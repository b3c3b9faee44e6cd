/** The commands without an outcome that this tab holds, and that closing it would discard. */

import { listStoredKeys, loadStoredValue } from "../protocol/storage.ts";
import type { Submission } from "./command_lifecycle.ts";
import type { UiStore } from "./ui_store.ts";

const STORAGE_KEY_PREFIX = "skirmish.submission.";

/** Without `ui` the match is not known yet, so return the stored submissions of every match. */
export function listOpenSubmissions(ui: UiStore | null): Submission[] {
  const submissions = ui ? [ui.lifecycle.submission.value] : listStoredKeys("sessionStorage")
    .filter((key) => key.startsWith(STORAGE_KEY_PREFIX))
    .map((key) => loadStoredValue("sessionStorage", key) as Submission | null);
  return submissions.filter((submission) => submission !== null);
}
