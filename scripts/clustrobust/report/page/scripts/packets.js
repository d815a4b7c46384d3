// The data that are embedded in the page. See data.py.

export const embedded = JSON.parse(document.getElementById("data").textContent);
export const packets = document.getElementById("packets");

export function unpack(packet) {
  const text = atob(packet);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// The rows whose first keys are `wanted`, such as a dataset and an algorithm; all rows if none is given.
export function rowsOf({ columns, groups }, ...wanted) {
  const named = (cells) => Object.fromEntries(cells.map((cell, at) => [columns[at], cell]));
  return groups
    .filter(([key]) => wanted.every((name, at) => key[at] === name))
    .flatMap(([key, rows]) => rows.map((cells) => named([...key, ...cells])));
}

// A study's tables, by name. They are there once `tablesLoaded` has resolved.
export const tables = {};
export const tablesLoaded = unpack(packets.dataset.tables).then((found) => Object.assign(tables, found));
