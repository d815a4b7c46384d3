// Tables in a scrolling box. Each says how many rows it has, and is sorted by the heading that is selected.
// Tables that share a name share their order.

import { all, html, show } from "dom";
import { counted, whole } from "format";
import { change, currentView, watch } from "state";

const [FEW_ROWS, MOST_ROWS] = [14, 300]; // that need no scrolling, and that are shown
const WORDS = new Intl.Collator("en", { numeric: true });
const sorters = new WeakMap();
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) target.previousElementSibling?.classList.toggle("wide", target.scrollWidth > target.clientWidth + 1);
});

const isBlank = (value) => value == null || value === "" || value === false || Number.isNaN(value);
const textOf = (content) => [content].flat(Infinity).map((part) => part?.textContent ?? (part || "")).join("");

// `valueOf(row, column)` is what a row is sorted by, and `draw` shows the rows in a new order.
function sortable(table, rows, valueOf, draw) {
  const [key, headings] = [`sort.${table.dataset.sort}`, [...table.tHead.rows[0].cells]];
  for (const heading of headings) {
    heading.append(html("button", { type: "button" }, [...heading.childNodes]));
    heading.addEventListener("click", () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.classList.contains("number");
      change({ [key]: `${descending ? "descending" : "ascending"}/${heading.textContent}` });
    });
  }
  let shown;
  sorters.set(table, (view) => {
    if (shown === view.get(key)) return;
    shown = view.get(key);
    const [, order, name] = /^(ascending|descending)\/(.*)$/s.exec(shown) ?? [];
    const column = headings.findIndex((heading) => heading.textContent === name);
    headings.forEach((heading, at) => (heading.ariaSort = at === column ? order : null));
    draw(column < 0 ? rows : sorted(rows, (row) => valueOf(row, column), order === "descending" ? -1 : 1));
  });
}

// Blanks go last either way.
function sorted(rows, valueOf, sign) {
  const compare = ([a], [b]) => isBlank(a) - isBlank(b) || (isBlank(a) ? 0 : sign * (typeof a === "number" ? a - b : WORDS.compare(a, b)));
  return rows.map((row) => [valueOf(row), row]).sort(compare).map(([, row]) => row);
}

function rowCount(box, count, most = count) {
  overflow.observe(box);
  const text = count > most ? `${whole(most)} of ${counted(count, "row")} are shown. Sorting covers all of them.` : `${counted(count, "row")}.`;
  return html("p", { class: "row-count" }, text);
}

// A column is [heading, row => content, class, row => value]. Without the last, it is sorted by its text.
export function tableOf(name, rows, columns, most = MOST_ROWS) {
  columns = columns.filter(Boolean);
  const [headings, body] = [columns.map(([heading, , kind]) => html("th", { class: kind }, heading)), html("tbody", {})];
  const table = html("table", { "data-sort": name }, html("thead", {}, html("tr", {}, headings)), body);
  const cells = (row) => columns.map(([, content, kind]) => html("td", { class: kind }, content(row)));
  const valueOf = (row, at) => (columns[at][3] ? columns[at][3](row) : textOf(columns[at][1](row)));
  sortable(table, rows, valueOf, (ordered) => show(body, ordered.slice(0, most).map((row) => html("tr", {}, cells(row)))));
  sorters.get(table)(currentView());
  const box = html("div", { class: rows.length > FEW_ROWS ? "scroll tall" : "scroll", tabindex: 0 }, table);
  return html("div", {}, rowCount(box, rows.length, most), box);
}

export const numbers = (heading, valueOf, format) => [heading, (row) => format(valueOf(row)), "number", valueOf];

for (const table of all("table[data-sort]")) {
  const [rows, isNumeric] = [[...table.tBodies[0].rows], (column) => table.tHead.rows[0].cells[column].classList.contains("number")];
  const valueOf = ({ cells }, column) => (isNumeric(column) ? parseFloat(cells[column]?.dataset.value) : cells[column]?.textContent.trim());
  sortable(table, rows, valueOf, (ordered) => ordered.some((row, at) => row !== table.tBodies[0].rows[at]) && table.tBodies[0].append(...ordered));
  table.parentElement.before(rowCount(table.parentElement, rows.length));
}

watch((view) => all("table[data-sort]").forEach((table) => sorters.get(table)(view)));
