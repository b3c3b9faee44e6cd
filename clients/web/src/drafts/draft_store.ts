/**
 * Named drafts of one kind, saved in the browser as they change, with undo and redo.
 *
 * Create one store for each kind, at module level. A value is immutable and structured-cloneable,
 * and its `name` names the draft.
 *
 * ```ts
 * const drafts = new DraftStore({ kind: "table", blankValue: EMPTY_PLAN, maxNameLength: 60 });
 * await drafts.loadDrafts();           // Or `useDrafts(drafts)`. Edit only after this.
 * drafts.value.value;                  // The open draft's value. Undo or another tab may change it.
 * drafts.updateValue({ width }, key);  // An edit. Consecutive edits with one `key` undo together.
 * await drafts.startDraft(plan);       // "Start from" or an import: a new draft. Undo goes back.
 * await drafts.openDraft(id);          // Return to a draft whose `draftId` was noted earlier.
 * ```
 *
 * A tab reopens its own draft after a reload, and a new tab opens the latest one. Tabs on one draft
 * follow each other's edits; if both edit at once, both results are kept as drafts. If storage
 * fails, drafts stay in memory and `storageFailure` is set.
 *
 * `draft_controls.tsx` has the undo and redo buttons, their shortcuts and the save status, and
 * `draft_list.tsx` has the list that opens, renames, duplicates and deletes drafts.
 */

import { batch, computed, signal } from "@preact/signals";
import { loadStoredValue, saveStoredValue } from "../protocol/storage.ts";
import { DraftDatabase, type DraftSummary, type RevisionSummary } from "./database.ts";
import {
  classifyStorageError,
  Draft,
  type DraftContent,
  type DraftLink,
  type HistoryDirection,
  type HistoryEntry,
  type Named,
  type StorageFailure,
} from "./draft.ts";

const COPY_SUFFIX = " (copy)";

type ValuePredicate<T> = (value: T) => boolean | Promise<boolean>;

interface DraftStoreOptions<T> {
  /** Names the database, so it must never change. */
  kind: string;
  /** The value that is open while there is no draft. */
  blankValue: T;
  maxNameLength: number;
  /** A `localStorage` key whose value, if any, becomes a draft. */
  legacyStorageKey?: string;
}

export class DraftStore<T extends Named> {
  readonly maxNameLength: number;
  readonly #storageKey: string;
  readonly #blankValue: T;
  readonly #legacyStorageKey?: string;
  readonly #database: DraftDatabase<DraftContent<T>>;
  readonly #current = signal<Draft<T>>(null!);
  /** The drafts that this page has opened. */
  readonly #loadedDrafts = signal<Draft<T>[]>([]);
  readonly #storedSummaries = signal<RevisionSummary[]>([]);
  readonly #databaseFailure = signal<StorageFailure | null>(null);
  readonly #isLoaded = signal(false);
  #loadTask: Promise<void> | null = null;
  #refreshQueue = Promise.resolve();
  #channel: BroadcastChannel | null = null;
  #undoGroupKey: unknown = null;

  readonly isLoaded = computed(() => this.#isLoaded.value);
  readonly draftId = computed(() => this.#current.value.id.value);
  readonly value = computed(() => this.#current.value.content.value.value);
  /** False while the open draft is blank and unedited, or was deleted in another tab. */
  readonly isListed = computed(() => this.#current.value.status.value === "active");
  readonly canUndo = computed(() => this.#findHistoryIndex("undo") >= 0);
  readonly canRedo = computed(() => this.#findHistoryIndex("redo") >= 0);
  /** Every draft, the most recently edited first. */
  readonly summaries = computed((): DraftSummary[] => {
    const loadedDrafts = this.#loadedDrafts.value;
    return [
      ...loadedDrafts.filter(({ status }) => status.value === "active")
        .map(({ summary }) => summary),
      ...this.#storedSummaries.value.filter(({ id }) => !this.#findLoadedDraft(id)),
    ].sort((a, b) => b.editedAtMs - a.editedAtMs);
  });
  readonly #unsavedDrafts = computed(() =>
    this.#loadedDrafts.value.filter((draft) => draft.hasUnsavedChanges.value)
  );
  readonly hasUnsavedChanges = computed(() => this.#unsavedDrafts.value.length > 0);
  readonly storageFailure = computed(() =>
    this.#unsavedDrafts.value.map((draft) => draft.storageFailure.value).find(Boolean) ??
      this.#databaseFailure.value
  );

  constructor({ kind, blankValue, maxNameLength, legacyStorageKey }: DraftStoreOptions<T>) {
    this.maxNameLength = maxNameLength;
    this.#storageKey = `skirmish.drafts.${kind}`;
    this.#blankValue = blankValue;
    this.#legacyStorageKey = legacyStorageKey;
    this.#database = new DraftDatabase(this.#storageKey);
    this.#current.value = this.#addDraft(blankValue);
  }

  /** List the stored drafts and open this tab's. Later calls return the same promise. */
  loadDrafts(): Promise<void> {
    return this.#loadTask ??= this.#runInitialLoad();
  }

  /** Stop following other tabs. */
  close(): void {
    this.#channel?.close();
    this.#channel = null;
  }

  /** Apply `changes`. Consecutive calls with one non-null `undoGroupKey` form one undo step. */
  updateValue(changes: Partial<T>, undoGroupKey: unknown = null): void {
    const draft = this.#current.value, { value, undo } = draft.content.value;
    const isGrouped = undoGroupKey !== null && undoGroupKey === this.#undoGroupKey;
    this.#undoGroupKey = undoGroupKey;
    draft.updateContent({
      value: { ...value, ...changes },
      undo: isGrouped ? undo : [...undo, { value }],
      redo: [],
    });
  }

  /** Make the next edit a new undo step, whatever its `undoGroupKey`. */
  endUndoGroup(): void {
    this.#undoGroupKey = null;
  }

  /** Undoing an edit takes effect synchronously. Returning to another draft may read it first. */
  undoEdit(): Promise<void> {
    return this.#traverseHistory("undo", "redo");
  }

  redoEdit(): Promise<void> {
    return this.#traverseHistory("redo", "undo");
  }

  /**
   * Open `value` as a new draft. The draft that was open is kept, and Undo returns to it.
   *
   * If a draft with the same name, or with none, satisfies `isEquivalent`, open that one instead.
   */
  async startDraft(value: T, isEquivalent?: ValuePredicate<T>): Promise<void> {
    if (!this.#isLoaded.value) await this.loadDrafts();
    const existingDraft = isEquivalent && await this.#findDraft(value.name, isEquivalent);
    if (existingDraft === this.#current.value) return;
    const draft = existingDraft ?? this.#addDraft(value);
    const link = { draftId: this.draftId.value, isDeletion: false };
    const undo = [...draft.content.value.undo, link];
    draft.updateContent(existingDraft ? { undo } : { value, undo });
    this.#selectDraft(draft);
  }

  /** Return false if there is no draft `id`. */
  async openDraft(id: string): Promise<boolean> {
    await this.loadDrafts();
    const draft = await this.#loadDraft(id);
    if (!draft || draft.status.value === "deleted") return false;
    this.#selectDraft(draft);
    return true;
  }

  /** Open the draft `id`, and rename it as an edit. */
  async renameDraft(id: string, name: string): Promise<void> {
    if (await this.openDraft(id)) this.updateValue({ name } as Partial<T>);
  }

  async duplicateDraft(id: string): Promise<void> {
    const value = (await this.#loadDraft(id))?.content.value.value;
    if (!value) return;
    const prefix = [...value.name].slice(0, this.maxNameLength - COPY_SUFFIX.length).join("");
    await this.startDraft({ ...value, name: (prefix + COPY_SUFFIX).trim() });
  }

  /** Free the storage of the draft `id` at once. Undo restores it until the page unloads. */
  async deleteDraft(id: string): Promise<void> {
    const draft = await this.#loadDraft(id);
    if (!draft) return;
    const nextDraft = draft === this.#current.value
      ? await this.#loadDraft(this.summaries.value.find((summary) => summary.id !== id)?.id) ??
        this.#addDraft(this.#blankValue)
      : this.#current.value;
    const undo = [...nextDraft.content.value.undo, { draftId: id, isDeletion: true }];
    this.#selectDraft(nextDraft);
    nextDraft.updateContent({ undo, redo: [] });
    await this.#discardDraft(draft);
  }

  async #runInitialLoad(): Promise<void> {
    this.#channel = new BroadcastChannel(this.#storageKey);
    this.#channel.onmessage = () => this.#refreshDrafts();
    this.#watchPageLifecycle();
    await this.#refreshDrafts();
    await this.#importLegacyValue();
    const tabDraftId = loadStoredValue("sessionStorage", this.#storageKey) as string | undefined;
    const draft = await this.#loadDraft(tabDraftId) ??
      await this.#loadDraft(this.summaries.value[0]?.id);
    this.#selectDraft(draft ?? this.#current.value);
    this.draftId.subscribe((id) => saveStoredValue("sessionStorage", this.#storageKey, id));
    this.#isLoaded.value = true;
  }

  async #importLegacyValue(): Promise<void> {
    const key = this.#legacyStorageKey;
    const value = key && loadStoredValue("localStorage", key) as T | null;
    if (!value || typeof value.name !== "string") return;
    const draft = this.#addDraft(value);
    draft.updateContent({ value });
    await draft.saveChanges();
    if (!draft.hasUnsavedChanges.value) saveStoredValue("localStorage", key, null);
  }

  #watchPageLifecycle(): void {
    const flushDrafts = () => this.#unsavedDrafts.value.forEach((draft) => draft.flushChanges());
    // A phone may kill a hidden tab with no further event, and a frozen tab misses broadcasts.
    addEventListener("visibilitychange", () => {
      if (document.hidden) flushDrafts();
      else this.#refreshDrafts();
    });
    addEventListener("beforeunload", (event) => {
      flushDrafts();
      if (this.hasUnsavedChanges.value && this.storageFailure.value) event.preventDefault();
    });
  }

  /** Refreshes run in order, because one would take another's result for a local edit. */
  #refreshDrafts(): Promise<void> {
    return this.#refreshQueue = this.#refreshQueue.then(() => this.#runRefresh());
  }

  /** Reread the list, and bring each loaded draft that has no unsaved change up to date. */
  #runRefresh(): Promise<void> {
    return this.#reportFailure(async () => {
      const savedDrafts = this.#loadedDrafts.value
        .filter((draft) => draft.revision && !draft.hasUnsavedChanges.value)
        .map((draft) => ({ draft, content: draft.content.value }));
      const summaries = this.#storedSummaries.value = await this.#database.listRevisions();
      for (const { draft, content } of savedDrafts) {
        if (draft.content.value === content) await this.#followRevision(draft, summaries);
      }
    });
  }

  async #followRevision(draft: Draft<T>, summaries: RevisionSummary[]): Promise<void> {
    const ownSummary = summaries.find(({ revision }) => revision === draft.revision);
    const newerSummary = summaries.find(({ id }) => id === draft.id.value);
    if (ownSummary) draft.id.value = ownSummary.id;
    else if (newerSummary) {
      await draft.loadRevision(newerSummary);
      if (draft === this.#current.value) this.endUndoGroup();
    } else if (draft !== this.#current.value) draft.status.value = "deleted";
    // Another tab deleted the open draft. It stays on screen, and the next edit stores it again.
    else draft.status.value = "placeholder";
  }

  async #traverseHistory(direction: HistoryDirection, opposite: HistoryDirection): Promise<void> {
    const draft = this.#current.value, content = draft.content.value;
    const index = this.#findHistoryIndex(direction);
    if (index < 0) return;
    this.endUndoGroup();
    const entry = content[direction][index], remainingEntries = content[direction].slice(0, index);
    if ("value" in entry) {
      return draft.updateContent({
        value: entry.value,
        [direction]: remainingEntries,
        [opposite]: [...content[opposite], { value: content.value }],
      });
    }
    const target = await this.#loadDraft(entry.draftId);
    if (!target || draft !== this.#current.value || draft.content.value !== content) return;
    const reverseLink: DraftLink = { ...entry, draftId: draft.id.value };
    batch(() => {
      draft.updateContent({ [direction]: remainingEntries });
      if (target.status.value === "deleted") target.status.value = "active";
      target.updateContent({ [opposite]: [...target.content.value[opposite], reverseLink] });
      this.#selectDraft(target);
    });
    if (entry.isDeletion && direction === "redo") await this.#discardDraft(draft);
  }

  /** Return the index of the next entry in `direction`, skipping links to missing drafts, or -1. */
  #findHistoryIndex(direction: HistoryDirection): number {
    const isReachable = (entry: HistoryEntry<T>) =>
      "value" in entry || this.#findLoadedDraft(entry.draftId) ||
      this.#storedSummaries.value.some(({ id }) => id === entry.draftId);
    return this.#current.value.content.value[direction].findLastIndex(isReachable);
  }

  #discardDraft(draft: Draft<T>): Promise<void> {
    return this.#reportFailure(() => draft.deleteRevisions());
  }

  async #loadDraft(id: string | undefined): Promise<Draft<T> | undefined> {
    const summary = this.#storedSummaries.value.find((storedSummary) => storedSummary.id === id);
    if (summary && !this.#findLoadedDraft(id)) {
      const draft = this.#createDraft(this.#blankValue);
      await this.#reportFailure(() => draft.loadRevision(summary));
      if (draft.revision && !this.#findLoadedDraft(id)) this.#trackDraft(draft);
    }
    return this.#findLoadedDraft(id);
  }

  async #findDraft(name: string, isMatch: ValuePredicate<T>): Promise<Draft<T> | undefined> {
    const candidateNames = [name.trim(), ""];
    for (const summary of this.summaries.value) {
      const draft = candidateNames.includes(summary.name.trim()) &&
        await this.#loadDraft(summary.id);
      if (draft && await isMatch(draft.content.value.value)) return draft;
    }
  }

  #findLoadedDraft(id: string | undefined): Draft<T> | undefined {
    return this.#loadedDrafts.value.find((draft) => draft.id.value === id);
  }

  #createDraft(value: T): Draft<T> {
    return new Draft(this.#database, () => this.#handleDraftStored(), value);
  }

  /** Refresh this tab too: a refresh during the write skipped the draft, and any conflict in it. */
  #handleDraftStored(): void {
    this.#channel?.postMessage(null);
    this.#refreshDrafts();
    // Storage works, and a deletion may have freed space, so retry any draft whose write failed.
    this.#unsavedDrafts.value.forEach((draft) => draft.saveChanges());
  }

  #trackDraft(draft: Draft<T>): Draft<T> {
    this.#loadedDrafts.value = [...this.#loadedDrafts.value, draft];
    return draft;
  }

  #addDraft(value: T): Draft<T> {
    return this.#trackDraft(this.#createDraft(value));
  }

  #selectDraft(draft: Draft<T>): void {
    this.#current.value = draft;
    this.endUndoGroup();
  }

  async #reportFailure(operation: () => Promise<void>): Promise<void> {
    try {
      await operation();
      this.#databaseFailure.value = null;
    } catch (error) {
      this.#databaseFailure.value = classifyStorageError(error);
    }
  }
}
