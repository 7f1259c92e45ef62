// <chip-field>: a list of skills, organizations or people, typed one by one or pasted.

import { call } from "./api.js";
import { count, fill, h, nameOf } from "./dom.js";

const names = new Map();
let fields = 0;

export class ChipField extends HTMLElement {
  #values = [];
  #adding = Promise.resolve(true);
  #chips = h("ul");
  #feedback = h("div.feedback", { role: "status" });
  #input = h("input", {
    id: `chips-${++fields}`,
    autocomplete: "off",
    onkeydown: (event) => this.#onKey(event),
    onpaste: (event) => this.#onPaste(event),
    oninput: () => fill(this.#feedback),
  });

  connectedCallback() {
    this.#input.placeholder = this.getAttribute("placeholder");
    const label = h("label", { for: this.#input.id }, this.getAttribute("label"));
    fill(this, label, h("div.chips", this.#chips, this.#input), this.#feedback);
  }

  get value() {
    return this.#values;
  }

  set value(values) {
    this.#values = [...new Set(values)];
    fill(
      this.#chips,
      this.#values.map((value) => this.#chip(value)),
    );
    if (values.length) this.closest("details")?.setAttribute("open", "");
  }

  add({ id, name }) {
    if (name) names.set(id, name);
    this.value = [...this.#values, id];
    this.dispatchEvent(new CustomEvent("added", { detail: { id, name } }));
  }

  remove(id) {
    this.value = this.#values.filter((value) => value !== id);
  }

  /** Turns what is typed into chips. False while some of it is left, which a request must not silently drop. */
  commit() {
    this.#adding = this.#adding.then(() => this.#addTyped());
    return this.#adding;
  }

  async #addTyped() {
    const kind = this.getAttribute("kind");
    const typed = this.#input.value.split(kind === "skills" ? /[;,]/ : ";").map((text) => text.trim());
    const left = typed.filter(Boolean);
    this.#input.value = "";
    while (left.length) {
      if (kind !== "people") this.add({ id: left[0] });
      else if (!(await this.#addPerson(left[0]))) break;
      left.shift();
    }
    if (!left.length) return true;
    this.#input.value = [...left, this.#input.value].filter(Boolean).join("; ");
    this.closest("details")?.setAttribute("open", "");
    this.#input.focus();
    return false;
  }

  async #addPerson(query) {
    fill(this.#feedback, h("p.hint", `Looking up “${query}”…`));
    const { people = [], message } = await call("FindPeople", { query }).catch((error) => error);
    fill(this.#feedback);
    if (people.length === 1) this.add(people[0]);
    else if (people.length)
      fill(
        this.#feedback,
        h("p.hint", `Which “${query}”?`),
        people.map((one) => this.#choice(one)),
      );
    else fill(this.#feedback, h("p.fault", message ?? `Nobody in this network is called “${query}”.`));
    return people.length === 1;
  }

  #choice(person) {
    const choose = () => {
      this.#input.value = this.#input.value.split(";").slice(1).join(";");
      this.#input.focus();
      fill(this.#feedback);
      this.add(person);
      this.commit();
    };
    const details = [...person.organizations, count(person.paperCount, "work"), person.orcid || person.id];
    return h("button.choice", { type: "button", onclick: choose }, nameOf(person), h("small", details.join(" · ")));
  }

  #chip(value) {
    const text = (this.getAttribute("kind") === "people" && names.get(value)) || value;
    const remove = () => {
      this.remove(value);
      this.#input.focus();
    };
    return h(
      "li",
      h("span", text),
      h("button", { type: "button", "aria-label": `Remove ${text}`, onclick: remove }, "×"),
    );
  }

  #onKey(event) {
    if (event.key !== "Enter" || event.isComposing || !this.#input.value.trim()) return;
    event.preventDefault();
    this.commit();
  }

  /** A column from a spreadsheet would otherwise run together into one line. */
  #onPaste(event) {
    event.preventDefault();
    const text = event.clipboardData
      .getData("text")
      .trim()
      .replace(/\s*[\r\n]\s*/g, "; ");
    this.#input.setRangeText(text, this.#input.selectionStart, this.#input.selectionEnd, "end");
  }
}

customElements.define("chip-field", ChipField);
