// The conversation on screen.
import { Answer } from "./answer.js";
import { $, element } from "./dom.js";

const NEAR = 80; // Pixels. Further from the resting place, the person is reading something else.
const scroller = $("scroller");
const views = new Map(); // By turn.
let wasAtRest = true; // As of the last scroll, since a resize moves the resting place unannounced.

export function drawTranscript(turns, sendAgain) {
  const hasNewTurn = !views.has(turns.at(-1));
  const shouldFollow = hasNewTurn || isAtRest();
  removeViewsBut(turns);
  for (const turn of turns) {
    if (!views.has(turn)) views.set(turn, addView(turn));
    views.get(turn).answer.draw(turn, sendAgain);
  }
  $("welcome").hidden = turns.length > 0;
  if (shouldFollow) comeToRest();
}

function addView({ text, photo }) {
  const message = element("article", { className: "person" }, text);
  if (photo) message.prepend(element("img", { src: photo, alt: "Foto enviada" }));
  const answer = new Answer();
  const node = element("div", {}, message, answer.node);
  $("turns").append(node);
  return { node, answer };
}

function removeViewsBut(turns) {
  for (const [turn, view] of views) {
    if (turns.includes(turn)) continue;
    view.node.remove();
    views.delete(turn);
  }
}

// The bottom, but never so far down that the start of Doris's text leaves the screen.
function restingPlace() {
  const text = $("turns").lastChild?.querySelector(".doris p");
  if (!text) return 0;
  const bottom = scroller.scrollHeight - scroller.clientHeight;
  return Math.min(text.offsetTop - 12, bottom);
}

const isAtRest = () => Math.abs(scroller.scrollTop - restingPlace()) < NEAR;

function comeToRest() {
  scroller.scrollTop = restingPlace();
  wasAtRest = true;
}

scroller.onscroll = () => {
  wasAtRest = isAtRest();
};

// A phone's keyboard takes half of the screen, and the answer being replied to must stay in sight.
new ResizeObserver(() => {
  if (wasAtRest) comeToRest();
}).observe(scroller);
