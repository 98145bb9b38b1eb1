// Every person's turns, and the running of them. A turn runs on while another conversation is on screen.
// Its state is running, done, stopped, failed (the agent said so), busy (another tab's turn is running) or lost.
import * as api from "./api.js";
import { deleteTurn, loadTurns, saveTurn } from "./storage.js";

const turns = new Set((await loadTurns()).sort((a, b) => a.at - b.at));
const controllers = new Map();
let changed = () => {};

export function onChange(listener) {
  changed = listener;
}

// Not randomUUID, which needs https anywhere but on loopback.
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);

export const inChat = (chat) => [...turns].filter((turn) => turn.chat === chat);

// Each conversation as its list of turns, the last one used first.
export function chatsOf(person) {
  const theirs = [...turns].filter((turn) => turn.person === person).reverse();
  return [...new Set(theirs.map((turn) => turn.chat))].map(inChat);
}

export async function send({ person, chat, text, photo }) {
  const turn = { id: newId(), at: Date.now(), person, chat, text, photo, events: [] };
  turns.add(turn);
  await run(turn, api.send);
}

export async function sendAgain(turn) {
  await api.stop(turn); // If only the connection was lost, it is still running.
  if (inChat(turn.chat).at(-1) !== turn) return;
  if (!turn.events.some(({ event }) => event === "text" || event === "card")) remove(turn);
  await send(turn);
}

// A page that is closing may see its connection drop first, so a lost turn can still be running too.
export function resume() {
  for (const turn of turns) {
    const mayGoOn = turn.state === "lost" && inChat(turn.chat).at(-1) === turn;
    if (turn.state === "running" || mayGoOn) run(turn, api.follow);
  }
}

export function stop(turn) {
  controllers.get(turn)?.abort();
}

export function remove(turn) {
  turns.delete(turn);
  stop(turn);
  return deleteTurn(turn);
}

async function run(turn, source) {
  const controller = new AbortController();
  controllers.set(turn, controller);
  await update(turn, { state: "running" });
  let state = "lost";
  try {
    for await (const event of source(turn, controller.signal)) update(turn, { events: [...turn.events, event] });
  } catch (error) {
    if (error.status === 409) state = "busy";
  }
  if (controller.signal.aborted) {
    await api.stop(turn);
    state = "stopped";
  }
  controllers.delete(turn);
  await update(turn, { state: ending(turn) ?? state });
}

function ending({ events }) {
  if (events.some(({ event }) => event === "error")) return "failed";
  if (events.some(({ event }) => event === "done")) return "done";
}

async function update(turn, changes) {
  if (!turns.has(turn)) return;
  Object.assign(turn, changes);
  const saved = saveTurn(turn);
  changed(turn, changes);
  await saved;
}
