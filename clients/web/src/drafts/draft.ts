/** One draft in memory: its value and undo history, written to the database after each change. */

import { batch, computed, signal } from "@preact/signals";
import {
  type DraftDatabase,
  type DraftSummary,
  generateDraftKey,
  type RevisionSummary,
} from "./database.ts";

const MAX_UNDO_DEPTH = 100;
/** The pause after a write, as a multiple of its duration. It keeps a large draft responsive. */
const WRITE_PAUSE_FACTOR = 2;
const MAX_WRITE_PAUSE_MS = 500;

export interface Named {
  name: string;
}

export type HistoryDirection = "undo" | "redo";

/** A step to the draft `draftId`, which records that a draft was started or deleted. */
export interface DraftLink {
  draftId: string;
  isDeletion: boolean;
}

export type HistoryEntry<T> = { value: T } | DraftLink;

/** Stored as one record, in which structured cloning writes an object that is shared only once. */
export interface DraftContent<T> extends Record<HistoryDirection, HistoryEntry<T>[]> {
  value: T;
}

export type StorageFailure = "full" | "unavailable";

export function classifyStorageError(error: unknown): StorageFailure {
  return (error as Error | null)?.name === "QuotaExceededError" ? "full" : "unavailable";
}

export class Draft<T extends Named> {
  readonly id = signal(generateDraftKey());
  readonly content;
  /** A `placeholder` is a blank draft that is neither listed nor stored until it is edited. */
  readonly status = signal<"placeholder" | "active" | "deleted">("placeholder");
  readonly storageFailure = signal<StorageFailure | null>(null);
  readonly #editedAtMs = signal(Date.now());
  readonly #storedContent = signal<DraftContent<T> | null>(null);
  readonly hasUnsavedChanges = computed(() =>
    this.status.value === "active" && this.content.value !== this.#storedContent.value
  );

  readonly #database: DraftDatabase<DraftContent<T>>;
  readonly #onStored: () => void;
  /** The stored revision, followed by those that are being written. A write replaces them all. */
  #revisions: string[] = [];
  #saveTask: Promise<void> | null = null;

  constructor(database: DraftDatabase<DraftContent<T>>, onStored: () => void, value: T) {
    this.#database = database;
    this.#onStored = onStored;
    this.content = signal<DraftContent<T>>({ value, undo: [], redo: [] });
  }

  get summary(): DraftSummary {
    const { name } = this.content.value.value;
    return { id: this.id.value, name, editedAtMs: this.#editedAtMs.value };
  }

  get revision(): string | undefined {
    return this.#revisions.at(-1);
  }

  /** Take the content of the revision `summary`. An edit made while it is being read wins. */
  async loadRevision({ id, revision, editedAtMs }: RevisionSummary): Promise<void> {
    const previousContent = this.content.value;
    const content = await this.#database.readContent(revision);
    if (!content || this.content.value !== previousContent) return;
    this.#revisions = [revision];
    batch(() => {
      this.id.value = id;
      this.status.value = "active";
      this.#editedAtMs.value = editedAtMs;
      this.content.value = this.#storedContent.value = content;
    });
  }

  /** Set the value and history fields in `changes`, and save the result. */
  updateContent(changes: Partial<DraftContent<T>>): void {
    const content = { ...this.content.value, ...changes };
    batch(() => {
      this.content.value = { ...content, undo: content.undo.slice(-MAX_UNDO_DEPTH) };
      if (changes.value) {
        this.status.value = "active";
        this.#editedAtMs.value = Date.now();
      }
    });
    this.saveChanges();
  }

  /** Write until no change is unsaved or a write fails, with one write in flight at a time. */
  saveChanges(): Promise<void> {
    if (this.hasUnsavedChanges.value) this.#saveTask ??= this.#runSaveLoop();
    return this.#saveTask ?? Promise.resolve();
  }

  /** Write any unsaved change now, without waiting for the write in flight. */
  async flushChanges(): Promise<void> {
    if (!this.hasUnsavedChanges.value) return;
    const content = this.content.value, oldRevisions = this.#revisions;
    const revision = generateDraftKey(), summary = { ...this.summary, revision };
    this.#revisions = [...oldRevisions, revision];
    try {
      await this.#database.replaceRevisions(oldRevisions, { summary, content });
      this.#revisions = this.#revisions.filter((other) => !oldRevisions.includes(other));
      this.#storedContent.value = content;
      this.storageFailure.value = null;
      this.#onStored();
    } catch (error) {
      this.#revisions = this.#revisions.filter((other) => other !== revision);
      this.storageFailure.value = classifyStorageError(error);
    }
  }

  /** Remove the draft from the database. It stays in memory, and saving it again restores it. */
  async deleteRevisions(): Promise<void> {
    this.status.value = "deleted";
    if (!this.#revisions.length) return;
    await this.#database.replaceRevisions(this.#revisions);
    this.#onStored();
  }

  async #runSaveLoop(): Promise<void> {
    do {
      const startMs = performance.now();
      await this.flushChanges();
      if (this.storageFailure.value || !this.hasUnsavedChanges.value) break;
      const pauseMs = (performance.now() - startMs) * WRITE_PAUSE_FACTOR;
      await new Promise((resolve) => setTimeout(resolve, Math.min(pauseMs, MAX_WRITE_PAUSE_MS)));
    } while (this.hasUnsavedChanges.value);
    this.#saveTask = null;
  }
}
