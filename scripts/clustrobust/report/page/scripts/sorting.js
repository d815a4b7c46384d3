// Sorts a table by the heading that is selected. Tables that share a name share their order.

import { all, html } from "dom";
import { change, watchKeys } from "state";

const isNumeric = (heading) => heading.classList.contains("number");

function sortKey(cell, numeric) {
  if (!numeric) return cell.textContent.trim();
  return cell?.dataset.value ? Number(cell.dataset.value) : null;
}

function sorted(rows, heading, descending) {
  return rows.toSorted((first, second) => {
    const [a, b] = [first, second].map((row) => sortKey(row.cells[heading.cellIndex], isNumeric(heading)));
    if (a === null || b === null) return (a === null) - (b === null); // blanks go last either way
    return (descending ? -1 : 1) * (isNumeric(heading) ? a - b : a.localeCompare(b, "en", { numeric: true }));
  });
}

for (const table of all("table[data-sort]")) {
  const [key, rows, headings] = [`sort.${table.dataset.sort}`, [...table.tBodies[0].rows], [...table.tHead.rows[0].cells]];
  for (const heading of headings) {
    heading.append(html("button", { type: "button" }, [...heading.childNodes]));
    heading.addEventListener("click", () => {
      const order = heading.getAttribute("aria-sort");
      const descending = order ? order === "ascending" : isNumeric(heading);
      change({ [key]: `${descending ? "descending" : "ascending"}/${heading.textContent}` });
    });
  }
  watchKeys([key], (view) => {
    const [, order, name] = /^(ascending|descending)\/(.*)$/s.exec(view.get(key)) ?? [];
    const chosen = headings.find((heading) => heading.textContent === name);
    for (const heading of headings) heading.ariaSort = heading === chosen ? order : null;
    table.tBodies[0].append(...(chosen ? sorted(rows, chosen, order === "descending") : rows));
  });
}
