// Who is chatting and in which conversation, and the wiring between the page's parts.
import { explainBasicMode } from "./answer.js";
import * as api from "./api.js";
import { drawChats } from "./chats.js";
import { drawComposer, listenToComposer } from "./composer.js";
import { $, notify } from "./dom.js";
import { drawStatus } from "./status.js";
import { load, save } from "./storage.js";
import { drawTranscript } from "./transcript.js";
import * as turns from "./turns.js";

let person, chat;

function choose(chosen) {
  person = $("person").value = chosen;
  save("person", person);
  open(load(`chat:${person}`) ?? turns.newId());
  drawStatus(person);
}

function open(opened) {
  chat = opened;
  save(`chat:${person}`, chat);
  draw();
}

function draw() {
  const shown = turns.inChat(chat);
  drawComposer(person, shown.at(-1)?.state === "running");
  drawTranscript(shown, sendAgain);
  drawChats(turns.chatsOf(person), chat, { open: enter, remove });
}

function enter(opened) {
  $("panel").togglePopover(false);
  open(opened);
  focusBox();
}

async function remove(removed) {
  await Promise.all(turns.inChat(removed).map(turns.remove));
  open(removed === chat ? turns.newId() : chat);
}

function send(text, photo = null) {
  notify("");
  turns.send({ person, chat, text, photo });
  focusBox();
}

function sendAgain(turn) {
  turns.sendAgain(turn);
  focusBox();
}

// Not on a touch screen, where the keyboard would rise over the answer.
function focusBox() {
  if (!matchMedia("(pointer: coarse)").matches) $("text").focus();
}

const people = await api.people();
for (const { user_id, name, city } of people) $("person").add(new Option(`${name} · ${city}`, user_id));
choose((people.find(({ user_id }) => user_id === load("person")) ?? people[0]).user_id);
focusBox();

turns.onChange((turn, { state }) => {
  if (turn.person !== person) return;
  if (state) draw();
  else drawTranscript(turns.inChat(chat), sendAgain);
  if (turn.state !== "running") drawStatus(person);
});
turns.resume();

listenToComposer({ send, stop: () => turns.stop(turns.inChat(chat).at(-1)) });
$("person").onchange = () => choose($("person").value);
$("new").onclick = () => enter(turns.newId());
$("explain").onclick = explainBasicMode;
for (const suggestion of $("suggestions").children) suggestion.onclick = () => send(suggestion.textContent);
