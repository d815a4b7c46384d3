// Builds elements. Children that are strings become text nodes, so a user's name is never parsed as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

// An attribute that is a function listens for the event of its name.
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];

export function show(holder, ...children) {
  holder.replaceChildren();
  fill(holder, {}, children);
}

// As `show`, but a control that had the focus gets it again.
export function redraw(holder, ...children) {
  const focused = holder.contains(document.activeElement) && document.activeElement.id;
  show(holder, children);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export const note = (...text) => html("p", { class: "small muted" }, text);
export const button = (text, click) => html("button", { type: "button", class: "button", click }, text);
export const figure = (title, drawing, ...caption) =>
  html("figure", {}, html("h4", {}, title), drawing, html("figcaption", {}, caption));

// `options` holds [value, text].
export function picker(id, label, options, chosen, pick) {
  const listed = options.map(([value, text]) => html("option", { value, selected: value === chosen && "" }, text));
  return html("label", {}, label, html("select", { id, change: (event) => pick(event.target.value) }, listed));
}
