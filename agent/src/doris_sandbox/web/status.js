// What Doris remembers of the person, and whether a model is in use.
import * as api from "./api.js";
import { $, element } from "./dom.js";

const NOTES = {
  asking: "Consultando…",
  failed: "Não consegui consultar agora.",
  empty: "Nada anotado. Conte do que você gosta, o que evita e o seu tamanho.",
  some: "Vale em todas as conversas. Para mudar algo, diga a ela.",
};
const NOTHING = { facts: [], plans: [] };

let latestRequest;

export async function drawStatus(person) {
  if (latestRequest?.person !== person) drawMemory(NOTHING, NOTES.asking);
  const request = { person };
  latestRequest = request;
  const status = await api.status(person).catch(() => null);
  if (request !== latestRequest) return; // A slow answer must not show under another's name.

  drawMode(status?.mode ?? "unreachable");
  if (status) drawMemory(status);
  else drawMemory(NOTHING, NOTES.failed);
}

function drawMode(mode) {
  for (const line of $("mode").children) line.hidden = line.dataset.mode !== mode;
}

function drawMemory({ facts, plans }, note) {
  const count = facts.length + plans.length;
  $("facts").replaceChildren(...facts.map((fact) => element("li", {}, fact)));
  $("plans").replaceChildren(...plans.map(planCard));
  $("memory-note").textContent = note ?? (count ? NOTES.some : NOTES.empty);
  $("menu").dataset.facts = count;
}

function planCard({ name, terms, pieces, sums }) {
  return element(
    "li",
    {},
    element("h3", {}, name),
    element("p", {}, terms.join(" · ")),
    element("ul", { className: "pieces" }, ...pieces.map(pieceLine)),
    element("ul", { className: "sums" }, ...sums.map(([what, amount]) => line([what], amount))),
  );
}

function pieceLine({ name, mark, cost }) {
  return line([name, element("small", {}, mark && `✓ ${mark}`)], cost);
}

function line(words, amount) {
  const figure = element("span", { className: "amount" }, amount);
  return element("li", {}, element("span", {}, ...words), figure);
}
