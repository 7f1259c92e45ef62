// A form as a request: each control's name is the path of a field.

import { ChipField } from "./chips.js";

const controls = (form) => [...form.querySelectorAll("[name]")];
const pathOf = (control) => control.getAttribute("name").split(".");

/** Null while a field holds a name that is unknown or ambiguous. */
export async function readForm(form) {
  for (const field of form.querySelectorAll("chip-field")) if (!(await field.commit())) return null;
  const request = {};
  for (const control of controls(form)) {
    const value = valueOf(control);
    if (value === "") continue;
    const path = pathOf(control);
    const field = path.pop();
    path.reduce((message, key) => (message[key] ??= {}), request)[field] = value;
  }
  return request;
}

function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type === "radio") return control.checked ? control.value : "";
  return ["number", "range"].includes(control.type) && control.value ? control.valueAsNumber : control.value;
}

export function writeForm(form, request) {
  for (const control of controls(form)) {
    const path = pathOf(control);
    const value = path.reduce((message, key) => message?.[key], request);
    if (control instanceof ChipField) control.value = value ?? [];
    else if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.type === "radio") control.checked = control.value === value;
    else control.value = value || (value === 0 && path.at(-1) === "months" ? 0 : control.defaultValue);
  }
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  // The browser cannot point at a wrong value in a closed section.
  form.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
}
