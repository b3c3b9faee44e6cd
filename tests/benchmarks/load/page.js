// The load generator's Skirmish client that sends the queries of a page on a touch screen, with
// zero think time. `tests/browser/test_page_queries.py` compares them with the real page's.
import { isDeepStrictEqual } from "node:util";
import { applyDiff } from "../../../clients/web/src/protocol/diffs.ts";
import { openConnection } from "./skirmish.js";

const NON_PLAYER_ROLES = ["gm", "spectator"];
const AIMED_TYPES = ["Throw", "Flame", "Catch", "UsePower"];
const PREVIEWED_FIELDS = ["target", "barrier", "door", "loot", "to", "at", "soldiers"];

export function connectClient(_serverUrl, _match, link, onStep) {
  return openConnection(link, onStep, { words: true }, addPageQueries);
}

/** Wrap `client.sendAction` to send the page's queries first, and return a message listener. */
function addPageQueries(client) {
  const { sendAction, sendRequest } = client;
  const resolversById = new Map();
  let seat, state, seq, figureId, menuPromise;

  function sendQuery(query) {
    const request = { ...query, seat };
    client.recordedQueries?.push(request);
    return new Promise((resolve) => resolversById.set(sendRequest(request), resolve));
  }

  function fetchMenu(figure) {
    const menu = figure ? { figure } : {};
    return menuPromise = sendQuery({ type: "GetActions", menu }).then((response) => {
      figureId = response.figure;
      return response;
    });
  }

  function handlePosition({ by, seq: newSeq }) {
    seq = newSeq;
    const actingSeat = state.pending ? state.figures[state.pending.figure].seat : state.turn.seat;
    if (actingSeat && actingSeat !== seat && by && by !== seat) figureId = null;
    else fetchMenu(figureId);
  }

  client.sendAction = async (command, dice) => {
    if (!command || !seat) return sendAction(command, dice);
    let menu = await menuPromise;
    if (menu.able.includes(command.figure) && command.figure !== figureId) {
      menu = await fetchMenu(command.figure);
    }
    for (const previewedCommand of listPreviewedCommands(command, menu.actions)) {
      await sendQuery({ type: "GetPreview", command: previewedCommand });
    }
    sendAction(command, dice, seq);
  };

  return (message) => {
    if (message.type === "Welcome" && !NON_PLAYER_ROLES.includes(message.role)) {
      ({ role: seat, state } = message);
      handlePosition(message);
    } else if (message.type === "Stepped" && seat) {
      state = applyDiff(state, message.diff ?? {});
      handlePosition(message);
    }
    resolversById.get(message.id)?.(message);
    resolversById.delete(message.id);
  };
}

/** Return the commands that the page previews while a player chooses `command` from `actions`. */
function listPreviewedCommands(command, actions) {
  const { type, figure, power } = command;
  if (type === "Move") return [{ type, figure, to: command.to, with_power: !!command.with_power }];
  if (type === "FollowUp") return command.choice === "stay" ? [] : [command];
  if (!AIMED_TYPES.includes(type)) {
    return PREVIEWED_FIELDS.some((field) => field in command) ? [command] : [];
  }
  // The button opens the first listed use, which the player then aims.
  const firstUse = actions.find((action) => action.type === type && action.power === power);
  return firstUse && !isDeepStrictEqual(firstUse, command) ? [firstUse, command] : [command];
}
