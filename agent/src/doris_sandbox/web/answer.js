// Doris's side of a turn. As in the real app: feedback lines, then one block of text, then the cards.
import { cardView } from "./cards.js";
import { $, button, element, withLinks } from "./dom.js";

const ENDINGS = {
  stopped: "Você parou esta resposta.",
  busy: "A Doris ainda está respondendo a outra mensagem desta conversa, talvez em outra aba.",
  lost: "A conexão com a Doris caiu. Confira se a demonstração ainda está rodando.",
};

export class Answer {
  #steps = element("ul", { className: "steps" });
  #text = element("p");
  #cards = element("div", { className: "cards" });
  #ending = element("div", { className: "ending" });
  #lines = new Map();
  #drawn = 0;
  node = element("article", { className: "doris" }, this.#steps, this.#text, this.#ending, this.#cards);

  // Adds only what is new, so a card that is being looked at stays put.
  draw(turn, sendAgain) {
    for (const event of turn.events.slice(this.#drawn)) {
      if (event.event === "feedback") this.#drawLine(event);
      if (event.event === "text") this.#text.replaceChildren(...withLinks(this.#text.textContent + event.text));
      if (event.event === "card") this.#drawCard(event.card);
    }
    this.#drawn = turn.events.length;
    this.node.dataset.state = turn.state;
    this.node.ariaBusy = turn.state === "running";
    const ending = ENDINGS[turn.state] ?? turn.events.find(({ event }) => event === "error")?.text;
    const retry = button({ onclick: () => sendAgain(turn) }, "Enviar de novo");
    this.#ending.replaceChildren(...(ending ? [element("span", {}, ending), retry] : []));
  }

  #drawCard(card) {
    const figure = this.#cards.appendChild(cardView(card));
    // Where the cards are one sliding row, a try-on must not arrive out of sight.
    if (card.made) this.#cards.scrollLeft = figure.offsetLeft - (this.#cards.clientWidth - figure.offsetWidth) * 0.75;
  }

  #drawLine({ id, text, state }) {
    if (!this.#lines.has(id)) this.#lines.set(id, this.#steps.appendChild(element("li")));
    const line = Object.assign(this.#lines.get(id), { className: state, textContent: text });
    if (id === "mode") line.append(" ", button({ className: "link", onclick: explainBasicMode }, "O que é isso?"));
  }
}

export const explainBasicMode = () => $("about-basic").showModal();
