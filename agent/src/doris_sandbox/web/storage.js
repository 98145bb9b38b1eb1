// What the browser keeps. If it refuses, the page says so and works on from memory.
import { notify } from "./dom.js";

function warn() {
  notify("Este navegador não conseguiu guardar a conversa. Ela pode sumir se a página recarregar.");
}

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// IndexedDB, since photos would soon fill localStorage. Each turn is a record of its own, so two
// tabs never overwrite each other's conversations.
async function openDatabase() {
  const request = indexedDB.open("doris");
  request.onupgradeneeded = () => request.result.createObjectStore("turns", { keyPath: "id" });
  return settled(request);
}

const database = await openDatabase().catch(warn);

async function withTurns(action) {
  try {
    const transaction = database.transaction("turns", "readwrite");
    transaction.onabort = warn; // A full disk shows only here.
    return await settled(action(transaction.objectStore("turns")));
  } catch {
    warn();
  }
}

export const loadTurns = async () => (await withTurns((store) => store.getAll())) ?? [];
export const saveTurn = (turn) => withTurns((store) => store.put(turn));
export const deleteTurn = (turn) => withTurns((store) => store.delete(turn.id));

// Small values. Each tab has its own, and a new tab starts from the last ones saved in any.
export function load(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    const json = JSON.stringify(value);
    sessionStorage.setItem(key, json);
    localStorage.setItem(key, json);
  } catch {
    warn();
  }
}
