// The person's conversations, to reopen or remove.
import { $, button, element } from "./dom.js";

const when = new Intl.DateTimeFormat("pt-BR", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

export function drawChats(chats, current, actions) {
  $("chats").replaceChildren(...chats.map((turns) => chatView(turns, current, actions)));
}

function chatView(turns, current, { open, remove }) {
  const [{ chat, text }, last] = [turns[0], turns.at(-1)];
  const title = text || "Foto";
  const detail = element("small", {}, last.state === "running" ? "Respondendo…" : when.format(last.at));
  return element(
    "li",
    { ariaCurrent: chat === current },
    button({ className: "open", onclick: () => open(chat) }, element("span", {}, title), detail),
    button({ className: "quiet", ariaLabel: `Remover: ${title}`, onclick: () => ask(title, () => remove(chat)) }, "✕"),
  );
}

function ask(title, remove) {
  $("removal-subject").textContent = title;
  $("remove").onclick = remove;
  $("removal").showModal();
}
