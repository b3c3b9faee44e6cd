/** Chunked upload and download of files that exceed the maximum frame size. */

import type { ClientRequest, Connection, ResponseOfType, ServerResponse } from "./connection.ts";
import { type Exported, MAX_REQUEST_BYTES } from "./messages.ts";
import { RefusalError } from "./refusal.ts";

const CHUNK_BYTES = MAX_REQUEST_BYTES - 1024;
const MAX_FILE_MEBIBYTES = 64;
const MAX_UPLOAD_ATTEMPTS = 3;
/** A browser may not read the object URL until the user has chosen where to save the file. */
const OBJECT_URL_LIFETIME_MS = 60_000;

/** Serializes uploads, because the server buffers only one per connection. */
const lastUploadByConnection = new WeakMap<Connection, Promise<unknown>>();

export async function downloadRecord(
  connection: Connection,
  fileName: string,
  includeChat: boolean,
): Promise<void> {
  const chunks: string[] = [];
  for (let after: number | null = 0; after !== null;) {
    const chunk: Exported = await connection.sendRequest(
      { type: "Export", after, with_chat: includeChat },
      "Exported",
      "Export",
    );
    chunks.push(chunk.text);
    after = chunk.next;
  }
  saveFile(chunks, fileName, "application/jsonl");
}

export function saveFile(chunks: BlobPart[], fileName: string, mimeType: string): void {
  const href = URL.createObjectURL(new Blob(chunks, { type: mimeType }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

/** Upload `file`, then send `request`, which consumes the upload, and return its response. */
export async function uploadFile<TType extends ServerResponse["type"]>(
  connection: Connection,
  file: Blob,
  request: ClientRequest,
  responseType: TType,
  onProgress: (fraction: number) => void = () => {},
  pendingLabel = "Record",
): Promise<ResponseOfType<TType>> {
  connection.requireConnection();
  const bytes = await readFileBytes(file);
  const upload = Promise.resolve(lastUploadByConnection.get(connection)).then(() =>
    uploadChunks(
      connection,
      bytes,
      onProgress,
      () => connection.sendRequest(request, responseType, pendingLabel),
    )
  );
  lastUploadByConnection.set(connection, upload.catch(() => {}));
  return upload;
}

async function uploadChunks<T>(
  connection: Connection,
  bytes: Uint8Array,
  onProgress: (fraction: number) => void,
  sendFinalRequest: () => Promise<T>,
): Promise<T> {
  for (let attempt = 1;; attempt++) {
    try {
      for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES) {
        onProgress(offset / bytes.length);
        const data = bytes.subarray(offset, offset + CHUNK_BYTES);
        await connection.sendRequest({ type: "Upload", offset, data }, "Uploaded");
      }
      onProgress(1);
      return await sendFinalRequest();
    } catch (error) {
      // The server discards uploaded chunks when the socket closes, so restart after a reconnect.
      const isUploadLost = error instanceof RefusalError && error.code === "upload_lost";
      if (!isUploadLost || attempt === MAX_UPLOAD_ATTEMPTS) throw error;
    }
  }
}

async function readFileBytes(file: Blob): Promise<Uint8Array> {
  if (file.size > MAX_FILE_MEBIBYTES * 2 ** 20) {
    const message = `That file is too big. It may be at most ${MAX_FILE_MEBIBYTES} MiB.`;
    throw new RefusalError({ code: "too_big", message });
  }
  if (file.size === 0) throw new RefusalError({ code: "empty", message: "That file is empty." });
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    const message = "That file could not be read. If it has changed or moved, choose it again.";
    throw new RefusalError({ code: "unreadable", message });
  }
}
