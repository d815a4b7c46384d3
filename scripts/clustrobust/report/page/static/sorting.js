// Sorts a table by the heading selected, and switches the measure that the dataset-by-algorithm table shows.

function sortKey(cell, numeric) {
  if (!numeric) return cell.textContent.trim();
  return cell?.dataset.value ? Number(cell.dataset.value) : null;
}

function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("number");
  const current = heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : numeric;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => sortKey(row.cells[heading.cellIndex], numeric));
    if (a === null || b === null) return (a === null) - (b === null); // blanks go last either way
    return (descending ? -1 : 1) * (numeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
  });
  table.tBodies[0].append(...rows);
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.append(html("button", { type: "button" }, [...heading.childNodes]));
  heading.addEventListener("click", () => sortBy(heading));
}

document.querySelector(".switch").addEventListener("change", (event) => {
  for (const table of document.querySelectorAll("[data-measure]")) table.hidden = table.dataset.measure !== event.target.value;
});
