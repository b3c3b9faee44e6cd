/** The new match form's input, which outlives the form until a match is created. */

import { signal } from "@preact/signals";
import { MapImporter } from "../editor/map_importer.ts";
import { chooseOpenDraft } from "../editor/table_drafts.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Settings } from "../protocol/messages.ts";
import { createStoredSignal } from "../protocol/storage.ts";

const NO_CHANGES: Settings = {};

export class MatchFormStore {
  /** The settings that the user has changed. Without a `table`, the chosen draft is used. */
  readonly changedSettings = createStoredSignal(
    "sessionStorage",
    "skirmish.match-settings",
    NO_CHANGES,
  );
  /** Not stored, because the URL is a secret. */
  readonly webhookUrl = signal("");
  readonly refusalMessage = signal<string | null>(null);
  readonly importer: MapImporter;

  constructor(connection: Connection) {
    this.importer = new MapImporter(connection, () => this.selectOpenDraft());
  }

  updateSettings(changes: Settings): void {
    this.changedSettings.value = { ...this.changedSettings.value, ...changes };
    this.refusalMessage.value = null;
  }

  /** Select the stock table `table` or, if it is null, the chosen draft. */
  selectTable(table: string | null): void {
    this.importer.cancelImport();
    this.updateSettings({ table });
  }

  selectOpenDraft(): void {
    chooseOpenDraft();
    this.selectTable(null);
    this.updateSettings({ mode: "refereed" });
  }

  resetInput(): void {
    this.importer.cancelImport();
    this.changedSettings.value = NO_CHANGES;
    this.webhookUrl.value = "";
  }
}
