// The message box. Each person has a draft of their own: text, and perhaps a photo.
import { $, notify } from "./dom.js";
import { asJpeg } from "./photo.js";
import { load, save } from "./storage.js";

const drafts = new Map();
let draft;

export function drawComposer(person, isAnswering) {
  if (!drafts.has(person)) drafts.set(person, { person, text: "", photo: null, ...load(`draft:${person}`) });
  draft = drafts.get(person);
  $("text").disabled = false; // Until now, there was no draft to type into.
  $("send").hidden = $("send").disabled = isAnswering;
  $("stop").hidden = !isAnswering;
  drawDraft();
}

export function listenToComposer({ send, stop }) {
  $("composer").onsubmit = async (event) => {
    event.preventDefault();
    $("text").focus();
    const sent = draft;
    if (sent.loading && !(await sent.loading)) return;
    const { text, photo } = sent;
    if (sent !== draft || $("send").disabled || !(text.trim() || photo)) return;
    edit(sent, { text: "", photo: null });
    send(text.trim(), photo);
  };
  $("stop").onclick = (event) => {
    $("text").focus();
    if (event.detail < 2) stop(); // The second half of a double click on "Enviar" lands here.
  };
}

function drawDraft() {
  if ($("text").value !== draft.text) $("text").value = draft.text;
  if (draft.photo) $("preview").src = draft.photo;
  $("preview").hidden = !draft.photo;
  $("loading").hidden = !draft.loading;
  $("attached").hidden = !draft.photo && !draft.loading;
}

function edit(owner, changes) {
  const { text, photo } = Object.assign(owner, changes);
  save(`draft:${owner.person}`, { text, photo });
  drawDraft();
}

// `loading` gives the photo, or null if it could not be read or was taken back meanwhile.
function attach(file) {
  const owner = draft;
  const loading = asJpeg(file)
    .catch(() => null)
    .then((photo) => {
      if (owner.loading !== loading) return null;
      notify(photo ? "" : "Não consegui abrir esse arquivo. Tente uma foto em JPEG ou PNG.");
      edit(owner, { photo, loading: null });
      return photo;
    });
  edit(owner, { photo: null, loading });
  $("text").focus();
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
  edit(draft, { photo: null, loading: null });
  $("text").focus();
};
