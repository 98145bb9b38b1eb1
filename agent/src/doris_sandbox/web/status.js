// What Doris remembers of the person, and whether a model is in use.
import * as api from "./api.js";
import { $, element } from "./dom.js";

const NOTES = {
  asking: "Consultando…",
  failed: "Não consegui consultar agora.",
  empty: "Nada anotado. Conte do que você gosta, o que evita e o seu tamanho.",
  some: "Vale em todas as conversas. Para mudar algo, diga a ela.",
};

let latestRequest;

export async function drawStatus(person) {
  if (latestRequest?.person !== person) drawFacts([], NOTES.asking);
  const request = { person };
  latestRequest = request;
  const status = await api.status(person).catch(() => null);
  if (request !== latestRequest) return; // A slow answer must not show under another's name.

  drawMode(status?.mode ?? "unreachable");
  if (status) drawFacts(status.facts, status.facts.length ? NOTES.some : NOTES.empty);
  else drawFacts([], NOTES.failed);
}

function drawMode(mode) {
  for (const line of $("mode").children) line.hidden = line.dataset.mode !== mode;
}

function drawFacts(facts, note) {
  $("facts").replaceChildren(...facts.map((fact) => element("li", {}, fact)));
  $("memory-note").textContent = note;
  $("menu").dataset.facts = facts.length;
}
