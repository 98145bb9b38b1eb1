// Whatever comes from a person, the agent or the shop goes in through these, so it stays text.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function button(properties, ...children) {
  return element("button", { type: "button", ...properties }, ...children);
}

export const isWebAddress = (url) => /^https?:\/\//i.test(url);

export function link(href, text) {
  return element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);
}

// Closing punctuation belongs to the sentence, and not to the address.
const ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)…])/i;

export function withLinks(text) {
  const parts = text.split(ADDRESS); // Splitting on a group leaves its matches at the odd places.
  return parts.map((part, place) => (place % 2 ? link(part, part) : part));
}

export function notify(text) {
  $("notice").textContent = text;
}
