// Saves answers as files.

import { h } from "./dom.js";

export function saveCsv(name, rows) {
  // A spreadsheet would run text that starts like a formula, and needs the mark to read UTF-8.
  const inert = (text) => (/^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text);
  const cell = (value) => (typeof value === "number" ? value : `"${inert(value).replaceAll('"', '""')}"`);
  save(name, "text/csv", `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`);
}

export const saveJson = (name, value) => save(name, "application/json", JSON.stringify(value, null, 2));

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
