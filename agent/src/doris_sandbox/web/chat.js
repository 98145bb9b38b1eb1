// Everything from the agent or the shop goes in through textContent, so it stays text.
const $ = (id) => document.getElementById(id);
const money = new Intl.NumberFormat("pt-BR", { style: "currency", currency: "BRL" });
const CARD_LABELS = { GARMENT: "Do seu armário", TRYON_CARD: "No seu avatar" };
let conversation, photo, turn;

function add(parent, tag, className = "", textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function addCard(parent, card) {
  const figure = add(parent, "figure", card.type === "TRYON_CARD" ? "worn" : "");
  Object.assign(add(figure, "img"), { src: card.picture, alt: `Ilustração: ${card.title}`, width: 300, height: 420 });
  const caption = add(figure, "figcaption");
  add(caption, "small", "", CARD_LABELS[card.type] ?? card.store);
  add(caption, "span", "", card.title);
  if (card.price) add(caption, "strong", "", money.format(card.price));
}

// As in the real app: feedback lines, then one block of text, then the cards.
function addAnswer() {
  const answer = add($("turns"), "article", "doris");
  const [steps, text, cards] = [add(answer, "ul"), add(answer, "p"), add(answer, "div", "cards")];
  const lines = new Map();
  return (event) => {
    if (event.event === "text") text.textContent += event.text;
    if (event.event === "card") addCard(cards, event.card);
    if (event.event === "error") add(answer, "p", "failure", event.text);
    if (event.event === "feedback") {
      if (!lines.has(event.id)) lines.set(event.id, add(steps, "li"));
      Object.assign(lines.get(event.id), { className: event.state, textContent: event.text });
    }
    answer.scrollIntoView({ block: "end" });
  };
}

async function send(text) {
  if ($("send").disabled || !(text.trim() || photo)) return;
  const photos = photo ? [photo] : [];
  const message = add($("turns"), "article", "person", text);
  if (photo) Object.assign(add(message, "img"), { src: photo, alt: "Foto enviada" });
  $("welcome").hidden = $("send").disabled = true;
  $("text").value = "";
  attach(null);
  const show = addAnswer();
  turn = new AbortController();
  try {
    for await (const event of events(await post(`chats/${conversation}`, { text, photos }, turn.signal))) show(event);
  } catch (error) {
    if (error.name === "AbortError") return;
    show({ event: "error", text: "A conexão caiu. Tente de novo ou abra uma nova conversa." });
    $("text").value ||= text;
  }
  $("send").disabled = false;
}

function attach(url) {
  photo = url;
  $("attached").hidden = !url;
  if (url) $("attached").firstChild.src = url;
}

// One JPEG of at most 1024 px, as the real page sends.
async function asJpeg(file) {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, 1024 / Math.max(image.width, image.height));
  const size = { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  return canvas.toDataURL("image/jpeg", 0.85);
}

async function restart() {
  turn?.abort();
  $("send").disabled = true;
  conversation = (await (await post("chats", { user_id: $("person").value })).json()).id;
  $("turns").replaceChildren();
  $("welcome").hidden = $("send").disabled = false;
}

$("composer").onsubmit = (event) => {
  event.preventDefault();
  send($("text").value);
};
$("photo").onchange = async ({ target }) => {
  try {
    attach(await asJpeg(target.files[0]));
  } catch {
    addAnswer()({ event: "error", text: "Não consegui abrir esse arquivo. Tente uma foto em JPEG ou PNG." });
  }
  target.value = "";
};
$("attached").onclick = () => attach(null);
$("person").onchange = $("restart").onclick = restart;
for (const button of $("welcome").querySelectorAll("button")) button.onclick = () => send(button.textContent);
for (const person of await (await fetch("people")).json()) {
  $("person").add(new Option(`${person.name} · ${person.city}`, person.user_id));
}
await restart();
