// Every person's turns, and the running of them. A turn runs on while another conversation is on
// screen, and every tab of this browser shows it.
//
// Its state is running, done, stopped, failed (the agent said so), busy (another turn had the
// conversation) or lost (the connection dropped).
import * as api from "./api.js";
import { deleteTurn, loadTurns, saveTurn } from "./storage.js";

const turns = new Map((await loadTurns()).map((turn) => [turn.id, turn]));
const listening = new Map(); // For each turn whose events this tab reads, its AbortController.
const lastRequests = new Map(); // For each conversation, the last request to start or stop a turn.
const otherTabs = new BroadcastChannel("doris-turns");
let changed = () => {};

// Not randomUUID, which needs https anywhere but on loopback.
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);

const oldestFirst = () => [...turns.values()].sort((a, b) => a.at - b.at);

export const inChat = (chat) => oldestFirst().filter((turn) => turn.chat === chat);

const isLast = (turn) => inChat(turn.chat).at(-1) === turn;

const has = (turn, kind) => turn.events.some(({ event }) => event === kind);

// Each conversation as its list of turns, the last one used first.
export function chatsOf(person) {
  const theirs = oldestFirst().filter((turn) => turn.person === person);
  const chats = new Set(theirs.reverse().map((turn) => turn.chat));
  return [...chats].map(inChat);
}

// Picks up the turns that were under way when the page loaded, and reports each change from now.
export function watch(listener) {
  changed = listener;
  for (const turn of turns.values()) {
    // A closing page may see its connection drop first, so a lost turn may still be running.
    const mayGoOn = turn.state === "lost" && isLast(turn);
    if (turn.state === "running" || mayGoOn) listen(turn, api.follow);
  }
}

export function send({ person, chat, text, photo }) {
  const turn = { id: newId(), at: Date.now(), person, chat, text, photo, events: [] };
  turns.set(turn.id, turn);
  return listen(turn, async (_, signal) => {
    const events = await inOrder(chat, () => api.send(turn, signal));
    otherTabs.postMessage({ turn }); // Only now is there a turn for them to follow.
    return events;
  });
}

export function sendAgain(turn) {
  if (!isLast(turn)) return;
  hangUp(turn); // If only the connection was lost, the turn is still running.
  const leftNoTrace = turn.state !== "stopped" && !has(turn, "text") && !has(turn, "card");
  send(turn);
  if (leftNoTrace) remove(turn);
}

// The turn ends on screen at once, so that the next message can be sent straight away.
export function stop(turn) {
  if (turn.state !== "running") return;
  end(turn, "stopped");
  hangUp(turn);
}

export function remove(turn) {
  stop(turn);
  otherTabs.postMessage({ turn, isRemoved: true });
  return forget(turn);
}

otherTabs.onmessage = ({ data: { turn: theirs, isRemoved } }) => {
  if (isRemoved) return forget(theirs);
  const ours = turns.get(theirs.id);
  const isNews = !ours || !["running", "lost"].includes(theirs.state);
  if (!isNews) return;

  const turn = ours ?? theirs;
  turns.set(turn.id, turn);
  if (theirs.state === "running") return listen(turn, api.follow);
  stopListening(turn);
  update(turn, { state: theirs.state, events: theirs.events });
};

// A stop must not overtake the turn that it is for, nor the next turn the stop.
function inOrder(chat, request) {
  const previous = lastRequests.get(chat) ?? Promise.resolve();
  const next = previous.then(request, request);
  lastRequests.set(chat, next);
  return next;
}

function hangUp(turn) {
  inOrder(turn.chat, () => api.stop(turn));
}

async function listen(turn, connect) {
  const controller = new AbortController();
  listening.set(turn.id, controller);
  await update(turn, { state: "running" });
  let wasRefused = false;
  try {
    for await (const event of await connect(turn, controller.signal)) {
      if (controller.signal.aborted) break;
      update(turn, { events: [...turn.events, event] });
    }
  } catch (error) {
    wasRefused = error.status === 409;
  }
  if (!controller.signal.aborted) end(turn, wasRefused ? "busy" : howItEnded(turn));
}

function howItEnded(turn) {
  if (has(turn, "error")) return "failed";
  return has(turn, "done") ? "done" : "lost";
}

function end(turn, state) {
  stopListening(turn);
  update(turn, { state });
  otherTabs.postMessage({ turn });
}

function stopListening(turn) {
  listening.get(turn.id)?.abort();
  listening.delete(turn.id);
}

function forget(turn) {
  stopListening(turn);
  turns.delete(turn.id);
  changed(turn, { state: "removed" });
  return deleteTurn(turn);
}

function update(turn, changes) {
  Object.assign(turn, changes);
  const saved = saveTurn(turn);
  changed(turn, changes);
  return saved;
}
