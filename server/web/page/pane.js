// A part of the page that shows the answer to its latest question, and never an earlier one's.

import { $, announce, fill, h } from "./dom.js";

export class Pane {
  #latest;

  constructor(element) {
    this.element = element;
  }

  /** `render` takes an abort signal and returns what to show, or nothing to leave the pane as it is. */
  async load(render) {
    this.#latest?.abort();
    const { signal } = (this.#latest = new AbortController());
    this.element.ariaBusy = "true";
    const content = await render(signal).catch((error) => h("p.notice.bad", { role: "alert" }, error.message));
    if (signal.aborted) return false;
    this.element.ariaBusy = "false";
    if (content) this.show(content);
    return Boolean(content);
  }

  /** Keeps the keyboard's place: on the control with the same `data-key`, or else on the pane. */
  show(...content) {
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    fill(this.element, content);
    if (!focused) return;
    const twin = [...this.element.querySelectorAll("[data-key]")].find(
      (one) => one.dataset.key === focused.dataset.key,
    );
    (twin ?? this.element).focus({ preventScroll: true });
  }

  /** On a narrow screen the answer lies below its form. */
  reveal() {
    announce($("h2, h3, p", this.element).textContent);
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }
}

const drawer = new Pane($("#drawer-body"));

export function openDrawer(title, render) {
  $("#drawer-title").textContent = title;
  drawer.show(h("p.hint", "Loading…"));
  if (!$("#drawer").open) $("#drawer").showModal();
  return drawer.load(render);
}

export const closeDrawer = () => $("#drawer").close();
