// The message box. Each person has a draft of their own: text, and perhaps a photo.
import { $, notify } from "./dom.js";
import { asJpeg } from "./photo.js";
import { load, save } from "./storage.js";

const UNREADABLE_PHOTO = "Não consegui abrir esse arquivo. Tente uma foto em JPEG ou PNG.";
const STILL_ANSWERING = "A Doris ainda está respondendo. Envie quando ela terminar, ou use “Parar”.";

const drafts = new Map();
let draft;

export function drawComposer(person, isAnswering) {
  if (!drafts.has(person)) {
    drafts.set(person, { person, text: "", photo: null, ...load(`draft:${person}`) });
  }
  if (!isAnswering || draft !== drafts.get(person)) $("wait").textContent = "";
  draft = drafts.get(person);
  $("text").disabled = false; // Until now, there was no draft to type into.
  $("send").disabled = isAnswering;
  $("send").hidden = isAnswering;
  $("stop").hidden = !isAnswering;
  drawDraft();
}

export function listenToComposer({ send, stop }) {
  $("composer").onsubmit = (event) => {
    event.preventDefault();
    submit(draft, send);
  };
  // "Enviar" and "Parar" swap places, so the second half of a double click lands on the other.
  $("send").onclick = (event) => {
    if (isDoubleClick(event)) event.preventDefault();
  };
  $("stop").onclick = (event) => {
    focusBox();
    if (!isDoubleClick(event)) stop();
  };
}

// On a touch screen the box gives up the focus instead, or the keyboard would cover the answer.
export function focusBox() {
  if (matchMedia("(pointer: coarse)").matches) $("text").blur();
  else $("text").focus();
}

// The focus is not taken from someone who is using another control, or selecting text.
export function focusBoxIfIdle() {
  const isOnNothing = [document.body, $("scroller"), $("stop")].includes(document.activeElement);
  if (isOnNothing && getSelection().isCollapsed) focusBox();
}

const isDoubleClick = (event) => event.detail > 1;

async function submit(submitted, send) {
  if (submitted.loading) {
    const isAttached = await submitted.loading;
    if (!isAttached) return;
  }
  const text = submitted.text.trim();
  const photo = submitted.photo;
  if (submitted !== draft || !(text || photo)) return;
  if ($("send").disabled) {
    $("wait").textContent = STILL_ANSWERING;
    return;
  }
  edit(submitted, { text: "", photo: null });
  send(text, photo);
}

function drawDraft() {
  if ($("text").value !== draft.text) $("text").value = draft.text;
  if (draft.photo) $("preview").src = draft.photo;
  $("preview").hidden = !draft.photo;
  $("loading").hidden = !draft.loading;
  $("attached").hidden = !draft.photo && !draft.loading;
}

function edit(owner, changes) {
  Object.assign(owner, changes);
  save(`draft:${owner.person}`, { text: owner.text, photo: owner.photo });
  drawDraft();
}

// While a photo is being read, the draft's `loading` is a promise of whether it gets attached.
function attach(file) {
  const owner = draft;
  const loading = asJpeg(file).then(finish, () => finish(null));
  edit(owner, { loading });
  focusBox();

  function finish(photo) {
    const wasTakenBack = owner.loading !== loading;
    if (wasTakenBack) return false;
    notify(photo ? "" : UNREADABLE_PHOTO);
    edit(owner, { photo: photo ?? owner.photo, loading: null });
    return photo !== null;
  }
}

$("text").oninput = () => edit(draft, { text: $("text").value });
$("text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
};
$("photo").onchange = ({ target }) => {
  if (target.files.length) attach(target.files[0]);
  target.value = ""; // So that the same file can be picked again.
};
$("detach").onclick = () => {
  notify("");
  edit(draft, { photo: null, loading: null });
  focusBox();
};
