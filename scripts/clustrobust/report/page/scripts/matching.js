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

// Where a pasted list is cut, from the surest place to the least sure. A piece that is a name is cut no further, since
// names may have commas and brackets, as ADE5,7 and tL(CAA)A do.
const CUTS = [/[\t;]|,\s/, /\s+/, /,/, /[()[\]{}|/]/];
const QUOTED = /(?<![\w)])(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’|`([^`]*)`)(?!\w)/g;
// What the R language and Python print around a list: an assignment, a row's number, a constructor, a type or a length.
const CODE = [
  /^\s*[\w.]+\s*(<-|=)\s*(?=[\w.]*[[({])/,
  /^\s*(\[\d+\]|\d+[.)])\s+(?=\S)/,
  /\b(c|list|set|array|Index|dict_keys)\((?=\s*(["'[]|$|[^()]*,))/g,
  /\b(dtype|name|length)=.*|^(\w+: .*, )?dtype: .*|^(\d+ )?Levels: .*/,
];
const SERIES_ROW = /^\d+ {2,}(?=\S)/; // as pandas prints a Series, whose last line gives its dtype
const [OPENING, CLOSING] = [/^[\s"'“‘`([{<*•–-]$/, /^[\s"'”’`)\]}>.,;:!?*]$/];
const JOINING = new Set(["and", "or", "&"]);

// The piece with less and less of the punctuation at its ends. The last has none.
function trimmings(piece) {
  let [start, end] = [0, piece.length];
  while (start < end && OPENING.test(piece[start])) start++;
  while (start < end && CLOSING.test(piece[end - 1])) end--;
  const [starts, ends] = [[0, 1, start - 1, start], [piece.length, end + 2, end + 1, end]];
  return starts.filter((at) => at >= 0 && at <= start).flatMap((from) => ends.map((to) => piece.slice(from, to)));
}

// The items that a pasted list names, and its entries that name none.
export function matchList(source, text) {
  if (!source.itemsByName) {
    source.itemsByName = new Map();
    const add = (name, item) => source.itemsByName.get(name)?.push(item) ?? source.itemsByName.set(name, [item]);
    source.lines.forEach((line, item) => new Set(namesIn(line)).forEach((name) => name && add(name, item)));
  }
  const itemsOf = (name) => source.itemsByName.get(name.toLowerCase()) ?? source.itemsByName.get(name.toLowerCase().replace(/(?<=^ens\w+\d)\.\d+$/, ""));
  const cut = (piece, depth) => {
    const forms = trimmings(piece.trim());
    const [known, bare] = [forms.find(itemsOf), forms.at(-1)];
    if (known) return [known];
    if (depth < CUTS.length) return piece.split(CUTS[depth]).flatMap((part) => cut(part, depth + 1));
    return /[\p{L}\p{N}]/u.test(bare) && !JOINING.has(bare.toLowerCase()) ? [bare] : [];
  };
  const printed = /dtype: /.test(text) ? [SERIES_ROW, ...CODE] : CODE;
  const entries = text.split(/[\r\n]+/).flatMap((line) => {
    if (itemsOf(line.trim())) return [line.trim()];
    const [code, quoted] = [printed.reduce((rest, pattern) => rest.replace(pattern, " "), line), []];
    const rest = code.replace(QUOTED, (...parts) => quoted.push(parts.slice(1, 6).join("")) && "\t");
    return [...quoted, rest].flatMap((piece) => cut(piece, 0));
  });
  const names = [...new Map(entries.map((name) => [name.toLowerCase(), name])).values()];
  return { names, items: [...new Set(names.flatMap((name) => itemsOf(name) ?? []))], unknown: names.filter((name) => !itemsOf(name)) };
}
