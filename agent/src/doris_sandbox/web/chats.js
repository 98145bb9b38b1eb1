// The person's conversations, to reopen or remove.
import { $, button, element } from "./dom.js";

const when = new Intl.DateTimeFormat("pt-BR", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
});

export function drawChats(chats, current, actions) {
  $("chats").replaceChildren(...chats.map((turns) => chatView(turns, current, actions)));
}

function chatView(turns, current, { open, remove }) {
  const { chat, text } = turns[0];
  const last = turns.at(-1);
  const title = text || "Foto";
  const detail = last.state === "running" ? "Respondendo…" : when.format(last.at);

  const opener = button({ className: "open" });
  opener.append(element("span", {}, title), element("small", {}, detail));
  opener.onclick = () => open(chat);
  const remover = button({ className: "quiet", ariaLabel: `Remover: ${title}` }, "✕");
  remover.onclick = () => confirmRemoval(title, () => remove(chat));
  return element("li", { ariaCurrent: chat === current }, opener, remover);
}

function confirmRemoval(title, remove) {
  $("removal-subject").textContent = title;
  $("remove").onclick = remove;
  $("removal").showModal();
}
