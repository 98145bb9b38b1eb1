// What Doris remembers of the person, and whether she is in basic mode.
import * as api from "./api.js";
import { $, element } from "./dom.js";

let latest;

export async function drawStatus(person) {
  if (latest?.person !== person) drawFacts([], "Consultando…");
  const asked = (latest = { person });
  const status = await api.status(person).catch(() => null);
  if (asked !== latest) return; // A slow answer must not show under another person's name.
  if (!status) return drawFacts([], "Não consegui consultar agora.");
  $("basic").hidden = status.mode !== "basic";
  const empty = "Nada ainda. Conte do que você gosta, o que evita e o seu tamanho.";
  drawFacts(status.facts, status.facts.length ? "Vale em todas as conversas. Para mudar algo, diga a ela." : empty);
}

function drawFacts(facts, note) {
  $("facts").replaceChildren(...facts.map((fact) => element("li", {}, fact)));
  $("memory-note").textContent = note;
  $("menu").dataset.facts = facts.length;
}
