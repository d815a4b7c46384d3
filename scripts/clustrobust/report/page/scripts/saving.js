// Saving tables and plots, and copying lists and commands.

import { all, button, byId, html, note, show } from "dom";

const PNG_SCALE = 4; // pixels for each of the screen's, which is over 300 to the inch
const MOST_PIXELS = 8000; // along one side
const STYLES = ["fill", "stroke", "stroke-width", "opacity", "paint-order", "font-family", "font-size", "font-weight", "image-rendering"];
// JupyterLab shows a page in a sandbox, which drops a download without a word or an error.
const mayBeSandboxed = window !== top || (origin === "null" && location.protocol !== "file:");

// As in the results folder, text that a spreadsheet would run as a formula gets a leading apostrophe.
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^\s*[-=+@]/.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const asText = (rows) => rows.map((cells) => `${cells.map(cell).join("\t")}\n`).join("");
const fileName = (names, suffix) => `${names.join("-").replace(/[\s/:,]+/g, "-")}.${suffix}`;
export const save = (names, rows) => download(fileName(names, "tsv"), new Blob([asText(rows)], { type: "text/tab-separated-values" }));

function dataUrl(blob) {
  return new Promise((resolve) => Object.assign(new FileReader(), { onload: (event) => resolve(event.target.result) }).readAsDataURL(blob));
}

async function download(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  if (!mayBeSandboxed) return;
  const [url, text] = [await dataUrl(blob), blob.type.startsWith("text/") && (await blob.text())];
  byId("saving-title").textContent = name;
  show(byId("saving-content"),
    note("If no download has started, this viewer does not allow one. ",
      text ? "Copy the table and paste it into a spreadsheet or a text file, or right-click " : "Copy or save the picture with a right-click, or right-click ",
      html("a", { href: url, download: name }, "this link"), " and save its target."),
    text && [html("p", {}, button("Copy the table", (event) => copy(text, event.target))), html("textarea", { readonly: "", "aria-label": name }, text)],
    !text && html("img", { src: url, alt: name }),
  );
  byId("saving").showModal();
}

// The plot as a file of its own, in the light theme and with its styles written out.
function standalone(plot) {
  const [copied, { dataset }] = [plot.cloneNode(true), document.documentElement];
  const [theme, copies] = [dataset.theme, copied.querySelectorAll("*")];
  dataset.theme = "light";
  plot.querySelectorAll("*").forEach((node, at) => {
    const style = getComputedStyle(node);
    copies[at].setAttribute("style", STYLES.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";"));
  });
  dataset.theme = theme;
  copied.style.background = "white";
  return new Blob([new XMLSerializer().serializeToString(copied)], { type: "image/svg+xml" });
}

async function asPng(plot) {
  const image = html("img", { src: await dataUrl(standalone(plot)) });
  await image.decode();
  const { width, height } = plot.viewBox.baseVal;
  const scale = Math.min(PNG_SCALE, MOST_PIXELS / Math.max(width, height));
  const canvas = html("canvas", { width: Math.round(scale * width), height: Math.round(scale * height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return pngIn(canvas.toDataURL());
}

function pngIn(url) {
  const text = atob(url.split(",")[1]);
  return new Blob([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))], { type: "image/png" });
}

// `names` make up the file's name.
export function savers(plot, names) {
  const saver = (suffix, make) => html("button", { type: "button", class: "link", click: async () => download(fileName(names, suffix), await make(plot)) }, `Save as ${suffix.toUpperCase()}`);
  return [saver("png", asPng), saver("svg", standalone)];
}

// A sandbox also withholds the clipboard, but still allows the browser's own command to copy.
function copyBySelecting(text, beside) {
  const box = html("textarea", { style: "position: fixed; opacity: 0" }, text);
  beside.after(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  beside.focus();
  return isCopied;
}

export async function copy(text, button) {
  const words = (button.dataset.words ??= button.textContent);
  const isCopied = mayBeSandboxed || !navigator.clipboard ? copyBySelecting(text, button) : await navigator.clipboard.writeText(text).then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "The browser did not allow copying";
  setTimeout(() => (button.textContent = words), 2000);
}

for (const button of all("[data-copy]")) {
  button.addEventListener("click", () => copy(button.previousElementSibling.textContent, button));
}

for (const button of all("[data-save-image]")) {
  button.addEventListener("click", () => download(button.dataset.saveImage, pngIn(button.parentElement.previousElementSibling.querySelector("img").src)));
}

byId("saving").querySelector("[data-close]").addEventListener("click", () => byId("saving").close());
