// Doris's side of a turn. As in the real app: feedback lines, one block of text, then the cards.
import { cardView } from "./cards.js";
import { $, button, element, withLinks } from "./dom.js";

const ENDINGS = {
  stopped: "Você parou esta resposta.",
  busy: "A Doris ainda estava respondendo a outra mensagem desta conversa.",
  lost: "A conexão com a Doris caiu. Confira se a demonstração ainda está rodando.",
};

export const explainBasicMode = () => $("about-basic").showModal();

export class Answer {
  #steps = element("ul", { className: "steps" });
  #text = element("p");
  #ending = element("div", { className: "ending" });
  #cards = element("div", { className: "cards" });
  #lines = new Map();
  #eventsDrawn = 0;
  node = element("article", { className: "doris" });

  constructor() {
    this.node.append(this.#steps, this.#text, this.#ending, this.#cards);
  }

  // Adds only what is new, so a card that is being looked at stays put.
  draw(turn, sendAgain) {
    for (const event of turn.events.slice(this.#eventsDrawn)) {
      if (event.event === "feedback") this.#drawLine(event);
      if (event.event === "text") this.#drawText(event.text);
      if (event.event === "card") this.#drawCard(event.card);
      this.#eventsDrawn += 1;
    }
    if (this.node.dataset.state !== turn.state) this.#drawState(turn, sendAgain);
  }

  #drawLine({ id, text, state }) {
    if (!this.#lines.has(id)) this.#lines.set(id, this.#steps.appendChild(element("li")));
    const line = this.#lines.get(id);
    line.className = state;
    line.textContent = text;
    if (id === "mode") {
      line.append(" ", button({ className: "link", onclick: explainBasicMode }, "O que é isso?"));
    }
  }

  // The whole text is drawn again, since a link or a price can arrive in two pieces.
  #drawText(more) {
    const text = this.#text.textContent + more;
    const withUnbrokenPrices = text.replaceAll("R$ ", "R$\u00a0");
    this.#text.replaceChildren(...withLinks(withUnbrokenPrices));
  }

  #drawCard(card) {
    const figure = this.#cards.appendChild(cardView(card));
    if (!card.made) return;
    // Where the cards are one sliding row, a try-on must not arrive out of sight.
    const spareWidth = this.#cards.clientWidth - figure.offsetWidth;
    this.#cards.scrollLeft = figure.offsetLeft - spareWidth * 0.75;
  }

  #drawState(turn, sendAgain) {
    this.node.dataset.state = turn.state;
    this.node.ariaBusy = turn.state === "running";
    this.#ending.replaceChildren();
    const error = turn.events.find(({ event }) => event === "error");
    const ending = ENDINGS[turn.state] ?? error?.text;
    if (!ending) return;
    const retry = button({ onclick: () => sendAgain(turn) }, "Enviar de novo");
    this.#ending.append(element("span", {}, ending), retry);
  }
}
