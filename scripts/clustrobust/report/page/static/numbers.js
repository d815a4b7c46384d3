// The tables embedded in the page, and the dialog that shows and saves one.

const tables = JSON.parse(document.getElementById("tables").textContent);

// The rows of one dataset, or of one dataset and algorithm; all rows if neither is given.
function rowsOf(table, ...wanted) {
  const { columns, groups } = tables[table];
  const named = (cells) => Object.fromEntries(cells.map((cell, at) => [columns[at], cell]));
  return groups
    .filter(([key]) => wanted.every((name, at) => key[at] === name))
    .flatMap(([key, rows]) => rows.map((cells) => named([...key, ...cells])));
}

// As in the results folder, text that a spreadsheet would run as a formula gets a leading apostrophe.
function tsvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^\s*[-=+@]/.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function showNumbers(table, ...wanted) {
  const rows = rowsOf(table, ...wanted);
  const { columns } = tables[table];
  const name = table.split("/").pop();
  const kind = (column) => (rows.some((row) => typeof row[column] === "number") ? "number" : "");
  const shown = tableOf(rows, columns.map((column) => [column, (row) => String(row[column] ?? ""), kind(column)]));
  document.getElementById("numbers-title").textContent = [name, ...wanted].join(" · ");
  document.getElementById("numbers-table").replaceChildren(rows.length ? shown : "This table has no rows.");

  const lines = [columns, ...rows.map((row) => columns.map((column) => tsvCell(row[column])))];
  const link = document.getElementById("numbers-download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob(lines.map((cells) => `${cells.join("\t")}\n`), { type: "text/tab-separated-values" }));
  link.download = `${[name, ...wanted].join("-")}.tsv`;
  document.getElementById("numbers").showModal();
}

function numbersButton(table, ...wanted) {
  const button = html("button", { type: "button", class: "link" }, "Numbers");
  button.addEventListener("click", () => showNumbers(table, ...wanted));
  return button;
}

for (const button of document.querySelectorAll("[data-numbers]")) {
  button.addEventListener("click", () => showNumbers(button.dataset.numbers));
}
