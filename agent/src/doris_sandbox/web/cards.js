// A card, and its picture opened large.
import { $, button, element, isWebAddress, link } from "./dom.js";

const LABELS = { GARMENT: "Do seu armário", TRYON_CARD: "No seu avatar" };
const money = new Intl.NumberFormat("pt-BR", { style: "currency", currency: "BRL" });

export function cardView(card) {
  const picture = element("img", { src: card.picture, alt: `Ilustração: ${card.title}`, width: 300, height: 420 });
  const caption = element("figcaption");
  caption.append(element("small", {}, LABELS[card.type] ?? card.store), element("span", {}, card.title));
  if (card.price) caption.append(element("strong", {}, money.format(card.price)));
  if (isWebAddress(card.url)) caption.append(link(card.url, "ver produto"));
  const opener = button({ ariaLabel: `Ampliar: ${card.title}`, onclick: () => zoom(card) }, picture);
  return element("figure", { className: card.type === "TRYON_CARD" ? "worn" : "" }, opener, caption);
}

function zoom(card) {
  Object.assign($("zoom-picture"), { src: card.picture, alt: `Ilustração: ${card.title}` });
  $("zoom-title").textContent = card.title;
  $("zoom").showModal();
}
