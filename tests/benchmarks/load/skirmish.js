// The load generator's client for Skirmish.
import { randomBytes } from "node:crypto";
import { Packr } from "msgpackr";
import { openSocket } from "./socket.js";

const codec = new Packr({ useRecords: false, variableMapSize: true });
const SHOOT_ACTION = { type: "Shoot", figure: "r4", target: "b4" };
const CLEAR_JAM_ACTION = { type: "ClearJam", figure: "r4" };

let randomHexDigits = "";

/** Return a random id, like a real client's: key order affects the cost of the database index. */
function generateRequestId() {
  randomHexDigits ||= randomBytes(8192).toString("hex");
  const id = randomHexDigits.slice(0, 16);
  randomHexDigits = randomHexDigits.slice(16);
  return id;
}

const decodeCacheByLength = new Map();

/**
 * Decode `frame`, caching the latest frame of each length. A match's clients all receive the same
 * bytes, and decoding every copy would make the generator slow with many spectators.
 */
function decodeFrame(frame) {
  let entry = decodeCacheByLength.get(frame.length);
  if (!entry?.frame.equals(frame)) {
    entry = { frame, message: codec.unpack(frame) };
    decodeCacheByLength.set(frame.length, entry);
  }
  return entry.message;
}

/**
 * Connect to `link`, and resolve to the client when `Welcome` arrives. `createListener(client)`
 * returns a listener that receives each message before this function handles it.
 */
export function openConnection(link, onStep, helloFields = {}, createListener = () => () => {}) {
  const [baseUrl, token] = link.split("#");
  let rev, pendingActionId, stepByteCount, isJammed;
  let stepCount = 0;

  function sendRequest(request) {
    const id = generateRequestId();
    socket.send(codec.pack({ ...request, id }));
    return id;
  }

  function sendAction(command = isJammed ? CLEAR_JAM_ACTION : SHOOT_ACTION, dice, seq) {
    const optionalFields = { ...(dice && { dice }), ...(seq && { seq }) };
    pendingActionId = sendRequest({ type: "Act", epoch: 0, command, ...optionalFields });
  }

  const { promise, resolve } = Promise.withResolvers();
  const client = { sendAction, sendRequest };
  const notifyListener = createListener(client);
  const socket = openSocket(`${baseUrl.replace("http", "ws")}ws`, (frame) => {
    const message = decodeFrame(frame);
    notifyListener(message);
    switch (message.type) {
      case "Welcome":
        rev = message.rev;
        return resolve(client);
      case "Refused":
        throw new Error(`Skirmish refused: ${message.message} (${message.code})`);
      case "Done":
        if (message.id !== pendingActionId) {
          throw new Error(`Received Done for request ${message.id}; expected ${pendingActionId}.`);
        }
        pendingActionId = undefined;
        return onStep(stepCount, stepByteCount);
      case "Noted":
      case "Stepped":
        if (message.rev !== ++rev) throw new Error(`Received rev ${message.rev}; expected ${rev}.`);
        if (message.type === "Noted") return;
        stepCount++;
        stepByteCount = frame.length;
        // For the sender, the step counts as delivered only when `Done` also arrives.
        if (!pendingActionId) return onStep(stepCount, stepByteCount);
        isJammed = message.events.some(([name]) => name === "GunJammed");
    }
  });
  socket.on("open", () => socket.send(codec.pack({ type: "Hello", token, ...helloFields })));
  return promise;
}

export function connectClient(_serverUrl, _match, link, onStep) {
  return openConnection(link, onStep);
}
