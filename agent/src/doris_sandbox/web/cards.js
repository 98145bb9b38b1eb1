// A card, and its picture opened large.
import { $, button, element, isWebAddress, link } from "./dom.js";

const LABELS = { GARMENT: "Do seu armário", TRYON_CARD: "No seu avatar" };
const money = new Intl.NumberFormat("pt-BR", { style: "currency", currency: "BRL" });

export function cardView(card) {
  const alt = `Ilustração: ${card.title}`;
  const picture = element("img", { src: card.picture, alt, width: 300, height: 420 });
  const ariaLabel = `Ampliar: ${card.title}`;
  const opener = button({ ariaLabel, onclick: () => zoom(card) }, picture);
  const className = card.type === "TRYON_CARD" ? "worn" : "";
  return element("figure", { className }, opener, captionOf(card));
}

function captionOf(card) {
  const origin = element("small", {}, LABELS[card.type] ?? card.store);
  const caption = element("figcaption", {}, origin, element("span", {}, card.title));
  if (card.price) caption.append(element("strong", {}, money.format(card.price)));
  if (isWebAddress(card.url)) caption.append(link(card.url, "ver produto"));
  return caption;
}

function zoom(card) {
  Object.assign($("zoom-picture"), { src: card.picture, alt: `Ilustração: ${card.title}` });
  $("zoom-title").textContent = card.title;
  $("zoom").showModal();
}
