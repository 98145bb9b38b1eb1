// Who is chatting and in which conversation, and the wiring between the page's parts.
import { explainBasicMode } from "./answer.js";
import * as api from "./api.js";
import { drawChats } from "./chats.js";
import { drawComposer, focusBox, focusBoxIfIdle, listenToComposer } from "./composer.js";
import { $, notify } from "./dom.js";
import { drawStatus } from "./status.js";
import { load, save } from "./storage.js";
import { drawTranscript } from "./transcript.js";
import * as turns from "./turns.js";

let person;
let chat;
let isChoosingByKeyboard = false;

function choose(chosen) {
  person = chosen;
  $("person").value = person;
  save("person", person);
  open(load(`chat:${person}`) ?? turns.newId());
  drawStatus(person);
}

function changePerson() {
  notify("");
  choose($("person").value);
  // Each arrow key is a change, so someone who is using them keeps the list.
  if (!isChoosingByKeyboard) focusBox();
}

function open(opened) {
  chat = opened;
  save(`chat:${person}`, chat);
  draw();
}

function enter(opened) {
  $("panel").togglePopover(false);
  notify("");
  open(opened);
  focusBox();
}

function draw() {
  const shown = turns.inChat(chat);
  const isAnswering = shown.some((turn) => turn.state === "running");
  drawComposer(person, isAnswering);
  drawTranscript(shown, sendAgain);
  drawChats(turns.chatsOf(person), chat, { open: enter, remove });
}

function onTurnChanged(turn, { state }) {
  if (turn.person !== person) return;
  const wasChatRemoved = state === "removed" && turn.chat === chat && !turns.inChat(chat).length;
  if (wasChatRemoved) open(turns.newId());
  else if (state) draw();
  else drawTranscript(turns.inChat(chat), sendAgain);

  // Facts are saved before Doris's first word, which can come long before the try-on.
  const hasEnded = state && state !== "running";
  if (hasEnded || hasJustBegunToSpeak(turn)) drawStatus(person);
  if (hasEnded && turn.chat === chat) focusBoxIfIdle();
}

function hasJustBegunToSpeak({ events }) {
  const firstText = events.find(({ event }) => event === "text");
  return firstText !== undefined && firstText === events.at(-1);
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

function stop() {
  turns.inChat(chat).forEach(turns.stop);
}

function remove(removed) {
  turns.inChat(removed).forEach(turns.remove);
}

const people = await api.people();
for (const { user_id, name, city } of people) {
  $("person").add(new Option(`${name} · ${city}`, user_id));
}
const lastChosen = people.find(({ user_id }) => user_id === load("person"));
choose((lastChosen ?? people[0]).user_id);
focusBox();

turns.watch(onTurnChanged);
listenToComposer({ send, stop });
$("person").onchange = changePerson;
$("person").onkeydown = () => (isChoosingByKeyboard = true);
$("person").onpointerdown = () => (isChoosingByKeyboard = false);
$("new").onclick = () => enter(turns.newId());
$("explain").onclick = explainBasicMode;
for (const suggestion of $("suggestions").children) {
  suggestion.onclick = () => send(suggestion.textContent);
}
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = focusBox;
// Memory may have changed elsewhere meanwhile, as by `doris-agent memory erase`.
window.onfocus = () => drawStatus(person);
