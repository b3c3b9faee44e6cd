/** Stores drafts in IndexedDB as immutable revisions, so that no tab overwrites another's work. */

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { generateRandomHex } from "../protocol/random.ts";

const ID_BYTE_COUNT = 12;

export interface DraftSummary {
  id: string;
  name: string;
  editedAtMs: number;
}

export interface RevisionSummary extends DraftSummary {
  revision: string;
}

/** Both object stores are keyed by revision. Listing the drafts reads only `summaries`. */
interface Schema<TContent> extends DBSchema {
  summaries: { key: string; value: RevisionSummary };
  contents: { key: string; value: TContent };
}

export function generateDraftKey(): string {
  return generateRandomHex(ID_BYTE_COUNT);
}

export class DraftDatabase<TContent> {
  readonly #name: string;
  #connection: Promise<IDBPDatabase<Schema<TContent>>> | null = null;

  constructor(name: string) {
    this.#name = name;
  }

  /**
   * Return every stored revision, newest first, each with a distinct `id`.
   *
   * Two tabs that replace the same revision leave two with one `id`. The older gets a new `id`.
   */
  listRevisions(): Promise<RevisionSummary[]> {
    return this.#runOperation(async (database) => {
      const { store, done } = database.transaction("summaries", "readwrite");
      async function separateConflicts() {
        const summaries = (await store.getAll()).sort((a, b) => b.editedAtMs - a.editedAtMs);
        const seenIds = new Set<string>();
        for (const summary of summaries) {
          if (seenIds.has(summary.id)) {
            summary.id = generateDraftKey();
            await store.put(summary, summary.revision);
          }
          seenIds.add(summary.id);
        }
        return summaries;
      }
      return (await Promise.all([separateConflicts(), done]))[0];
    });
  }

  readContent(revision: string): Promise<TContent | undefined> {
    return this.#runOperation((database) => database.get("contents", revision));
  }

  /**
   * Atomically delete `oldRevisions` and add `replacement`, if any.
   *
   * The transaction reads nothing, so it commits even if the page unloads immediately.
   */
  replaceRevisions(
    oldRevisions: string[],
    replacement?: { summary: RevisionSummary; content: TContent },
  ): Promise<void> {
    return this.#runOperation(async (database) => {
      const transaction = database.transaction(["summaries", "contents"], "readwrite");
      const summaries = transaction.objectStore("summaries");
      const contents = transaction.objectStore("contents");
      // Add first: if `put` throws synchronously, nothing has been deleted.
      const additions = replacement
        ? [
          contents.put(replacement.content, replacement.summary.revision),
          summaries.put(replacement.summary, replacement.summary.revision),
        ]
        : [];
      const deletions = oldRevisions.flatMap((revision) => [
        contents.delete(revision),
        summaries.delete(revision),
      ]);
      transaction.commit();
      await Promise.all([...additions, ...deletions, transaction.done]);
    });
  }

  /** After a failure, the next operation reconnects: Safari drops a background tab's connection. */
  async #runOperation<T>(
    operation: (database: IDBPDatabase<Schema<TContent>>) => Promise<T>,
  ): Promise<T> {
    try {
      this.#connection ??= openDB<Schema<TContent>>(this.#name, 1, {
        upgrade(database) {
          database.createObjectStore("summaries");
          database.createObjectStore("contents");
        },
        terminated: () => this.#connection = null,
      });
      return await operation(await this.#connection);
    } catch (error) {
      this.#connection = null;
      throw error;
    }
  }
}
