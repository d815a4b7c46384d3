// Saving tables, and copying lists and commands.

import { all, html } from "dom";

// As in the results folder, text that a spreadsheet would run as a formula gets a leading apostrophe.
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^\s*[-=+@]/.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const asText = (rows) => rows.map((cells) => `${cells.map(cell).join("\t")}\n`).join("");

export function save(names, rows) {
  const href = URL.createObjectURL(new Blob([asText(rows)], { type: "text/tab-separated-values" }));
  html("a", { href, download: `${names.join("-").replaceAll("/", "-")}.tsv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text, button) {
  const words = (button.dataset.words ??= button.textContent);
  button.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "The browser did not allow copying");
  setTimeout(() => (button.textContent = words), 2000);
}

for (const button of all("[data-copy]")) {
  button.addEventListener("click", () => copy(button.previousElementSibling.textContent, button));
}
