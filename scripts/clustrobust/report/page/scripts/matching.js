// Finding items by id or symbol, in any case.

// An id or symbol counts whole, by each of its parts, as in "YAL040C/CLN3", and without its version, as in "ENSG0001.5".
function namesIn(line) {
  const parts = /[/|]|\.\d+(\t|$)/.test(line) ? line.split(/\s*[\t/|]+\s*/) : [];
  return [...line.split("\t"), ...parts, ...parts.map((part) => part.replace(/(?<=\d)\.\d+$/, ""))];
}

// Up to `most` items that have the text as a name, then others that contain it; and how many there are in all.
export function search(sources, text, most) {
  const [term, exact, partial] = [text.trim().toLowerCase(), [], []];
  let count = 0;
  for (const source of sources) {
    source.lines.forEach((line, item) => {
      if (!line.includes(term)) return;
      const found = isBounded(line, term) && namesIn(line).includes(term) ? exact : partial;
      if (found.length < most) found.push({ source, item });
      count++;
    });
  }
  const isVerbatim = ({ source, item }) => source.ids[item] === text.trim();
  return { matches: [...exact.sort((a, b) => isVerbatim(b) - isVerbatim(a)), ...partial].slice(0, most), count, isExact: exact.length > 0 };
}

// A quick test that spares most lines from being split.
function isBounded(line, term) {
  for (let at = line.indexOf(term); at >= 0; at = line.indexOf(term, at + 1)) {
    if ("\t/| ".includes(line[at - 1] ?? "\t") && "\t/| .".includes(line[at + term.length] ?? "\t")) return true;
  }
  return false;
}

// The items that a pasted list names, and its entries that name none. An entry with spaces may be one name or several.
export function matchList(source, text) {
  const entries = text.split(/[\r\n\t,;]+/).map((entry) => entry.trim().replace(/^"(.*)"$|^'([-=+@].*)$/, "$1$2")).filter(Boolean);
  const wanted = new Map(entries.flatMap((entry) => [entry, ...entry.split(/\s+/)]).map((name) => [name.toLowerCase(), []]));
  source.lines.forEach((line, item) => namesIn(line).forEach((name) => wanted.get(name)?.push(item)));
  const itemsOf = (name) => wanted.get(name.toLowerCase());
  const names = [...new Set(entries.flatMap((entry) => (itemsOf(entry).length ? [entry] : entry.split(/\s+/))))];
  return { names, items: [...new Set(names.flatMap(itemsOf))], unknown: names.filter((name) => !itemsOf(name).length) };
}
