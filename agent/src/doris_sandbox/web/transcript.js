// The conversation on screen.
import { Answer } from "./answer.js";
import { $, element } from "./dom.js";

const NEAR = 80; // Pixels. Further than this from where the page left them, the person is reading something else.
const scroller = $("scroller");
const views = new Map();

export function drawTranscript(turns, sendAgain) {
  const isFollowing = !views.has(turns.at(-1)) || Math.abs(scroller.scrollTop - restingPlace()) < NEAR;
  for (const [turn, view] of views) {
    if (turns.includes(turn)) continue;
    view.node.remove();
    views.delete(turn);
  }
  for (const turn of turns) {
    if (!views.has(turn)) views.set(turn, addTurn(turn));
    const { answer, state } = views.get(turn);
    if (turn.state === "running" || turn.state !== state) answer.draw(turn, sendAgain);
    views.get(turn).state = turn.state;
  }
  $("welcome").hidden = turns.length > 0;
  if (isFollowing) scroller.scrollTop = restingPlace();
}

function addTurn({ text, photo }) {
  const picture = photo ? [element("img", { src: photo, alt: "Foto enviada" })] : [];
  const answer = new Answer();
  const node = element("div", {}, element("article", { className: "person" }, ...picture, text), answer.node);
  $("turns").append(node);
  return { node, answer };
}

// The bottom, but never so far down that the start of Doris's text leaves the screen.
function restingPlace() {
  const text = $("turns").lastChild?.querySelector(".doris p");
  return text ? Math.min(text.offsetTop - 12, scroller.scrollHeight - scroller.clientHeight) : 0;
}
