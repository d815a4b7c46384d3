// The dialog that shows and saves one of the study's tables.

import { byId, html, show } from "dom";
import { rowsOf, tables, tablesLoaded } from "packets";
import { save } from "saving";
import { change, linkTo, watchKeys } from "state";
import { tableOf } from "tables";

const MOST_ROWS = 1000;
const dialog = byId("numbers");

export const numbersLink = (...names) => html("a", { href: linkTo({ numbers: names.join("/") }), class: "numbers" }, "Numbers");

watchKeys(["numbers"], async (view) => {
  await tablesLoaded;
  const [table, ...wanted] = (view.get("numbers") ?? "").split("/");
  if (!Object.hasOwn(tables, table)) return dialog.close();
  const [rows, { columns }] = [rowsOf(tables[table], ...wanted), tables[table]];
  const kind = (column) => (rows.some((row) => typeof row[column] === "number") ? "number" : "");
  const shown = tableOf("numbers", rows, columns.map((column) => [column, (row) => String(row[column] ?? ""), kind(column), (row) => row[column]]), MOST_ROWS);
  const names = [table.replace("figure-", ""), ...wanted];
  byId("numbers-title").textContent = names.join(" · ");
  show(byId("numbers-table"), rows.length ? shown : "This table has no rows.");
  byId("numbers-save").onclick = () => save(names, [columns, ...rows.map((row) => columns.map((column) => row[column]))]);
  if (!dialog.open) dialog.showModal();
});

dialog.addEventListener("cancel", () => change({ numbers: "" }));
dialog.querySelector("[data-close]").addEventListener("click", () => change({ numbers: "" }));
