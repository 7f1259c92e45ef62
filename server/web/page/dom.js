// Builds elements. Strings always become text, never markup.

export const $ = (selector, within = document) => within.querySelector(selector);

/** `h("p.note", {id: "x", onclick}, "text", child)`. The attributes are optional, and empty children are skipped. */
export const h = (tag, ...rest) => build((name) => document.createElement(name), tag, rest);
export const svg = (tag, ...rest) =>
  build((name) => document.createElementNS("http://www.w3.org/2000/svg", name), tag, rest);

function build(create, tag, children) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.entries(value).forEach(([name, to]) => element.style.setProperty(name, to));
    else if (value !== undefined) element.setAttribute(key, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Tells those who use a screen reader. */
export function announce(text) {
  $("#announcer").textContent = text;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const nameOf = (person) => person.name || person.id;
