// Builds elements. Children that are strings become text nodes, so a user's name is never parsed as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (value) => (value === null ? "–" : value.toLocaleString("en-US"));
const decimal = (value) => (value === null ? "–" : value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−"));

// `columns` holds [heading, row => text, class].
function tableOf(rows, columns) {
  const headings = columns.map(([heading, , kind]) => html("th", { class: kind }, heading));
  const cells = (row) => columns.map(([, text, kind]) => html("td", { class: kind }, text(row)));
  const body = rows.map((row) => html("tr", {}, cells(row)));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, body));
}
