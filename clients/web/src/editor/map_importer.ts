/** Imports a map into a new draft, and tracks a map that was chosen but is not yet imported. */

import { batch, computed, signal } from "@preact/signals";
import type { Connection } from "../protocol/connection.ts";
import type { Scale } from "../protocol/messages.ts";
import { type RefusalError, requireRefusal } from "../protocol/refusal.ts";
import { createStoredSignal } from "../protocol/storage.ts";
import { fetchTerrainWithDoors, importMapFile } from "./plan_conversion.ts";
import { startTableDraft, tableDrafts } from "./table_drafts.ts";

/** Refusals that a width resolves: an image has no size, and a map's size may be out of range. */
const SIZE_REFUSAL_CODES = ["size_needed", "bad_size"];
const DEFAULT_WIDTH_INCHES = 36;

export const pastedText = createStoredSignal("sessionStorage", "skirmish.map-text", "");

/** A map that is being read or, if `refusal` is set, was refused. */
interface PendingImport {
  file: File;
  refusal: RefusalError | null;
}

export class MapImporter {
  readonly uploadProgress = signal(0);
  readonly widthInches = signal(DEFAULT_WIDTH_INCHES);
  readonly isPasteFieldOpen = signal(pastedText.peek() !== "");
  /** How many submissions the pending import has blocked. */
  readonly blockedSubmissionCount = signal(0);
  readonly #pendingImport = signal<PendingImport | null>(null);
  readonly #latestRemarks = signal({ draftId: "", remarks: [] as string[] });
  readonly #connection: Connection;
  readonly #onImport: () => void;

  readonly isReading = computed(() => this.#pendingImport.value?.refusal === null);
  readonly refusal = computed(() => this.#pendingImport.value?.refusal ?? null);
  readonly needsWidth = computed(() => SIZE_REFUSAL_CODES.includes(this.refusal.value?.code ?? ""));
  /** What the server changed when it read the open draft. */
  readonly remarks = computed(() => {
    const { draftId, remarks } = this.#latestRemarks.value;
    return draftId === tableDrafts.draftId.value ? remarks : [];
  });
  /** Why the enclosing form must not be submitted, or null if no chosen map is left unapplied. */
  readonly blockingReason = computed(() => {
    if (this.isReading.value) return "The map is still being read.";
    if (this.needsWidth.value) return "Press “Use this width” first, or go on without that map.";
    if (this.refusal.value) return "That map was refused. Choose another, or go on without it.";
    return this.isPasteFieldOpen.value && pastedText.value.trim()
      ? "Press “Read it” to use the pasted table, or go on without it."
      : null;
  });

  constructor(connection: Connection, onImport = () => {}) {
    this.#connection = connection;
    this.#onImport = onImport;
  }

  /** Return whether the enclosing form may be submitted. If not, the picker shows why. */
  allowSubmission(): boolean {
    if (this.blockingReason.value) this.blockedSubmissionCount.value++;
    return !this.blockingReason.value;
  }

  /** Import `file` in place of any pending import, and return whether it became the open draft. */
  async importFile(file: File, scale: Scale = {}): Promise<boolean> {
    const pendingImport = this.#pendingImport.value = { file, refusal: null };
    this.blockedSubmissionCount.value = 0;
    const isCurrent = () => this.#pendingImport.value === pendingImport;
    try {
      const { plan, remarks } = await importMapFile(
        this.#connection,
        file,
        scale,
        (fraction) => this.uploadProgress.value = fraction,
      );
      if (!isCurrent()) return false;
      await startTableDraft(plan);
      batch(() => {
        this.#setRemarks(remarks);
        this.cancelImport();
        this.#onImport();
      });
      return true;
    } catch (error) {
      const refusal = requireRefusal(error);
      if (isCurrent()) this.#pendingImport.value = { file, refusal };
      return false;
    }
  }

  /** The text is cleared only if it is imported, so that refused text can be corrected. */
  async importPastedText(): Promise<void> {
    if (await this.importFile(new File([pastedText.value], ""))) pastedText.value = "";
  }

  /** Import the pending file again, as a table that is `widthInches` wide. */
  applyWidth(): void {
    const file = this.#pendingImport.value?.file;
    if (file) this.importFile(file, { width: this.widthInches.value });
  }

  /** Drop the pending import. Any pasted text is hidden, not deleted. */
  cancelImport(): void {
    this.#pendingImport.value = null;
    this.isPasteFieldOpen.value = false;
    this.blockedSubmissionCount.value = 0;
  }

  /** Make every window of the open draft a door, unless its terrain is edited in the meantime. */
  async convertWindowsToDoors(): Promise<void> {
    const plan = tableDrafts.value.value;
    const { terrain, remarks } = await fetchTerrainWithDoors(this.#connection, plan);
    if (tableDrafts.value.value.terrain !== plan.terrain) return;
    tableDrafts.updateValue({ terrain });
    this.#setRemarks(remarks);
  }

  #setRemarks(remarks: string[]): void {
    this.#latestRemarks.value = { draftId: tableDrafts.draftId.value, remarks };
  }
}
