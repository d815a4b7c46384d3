// Heat maps: a table where the cells have room for their numbers, and else a pixel for each.

import { DARK_BLUE, HEAT_MAP_LIMIT } from "constants";
import { html } from "dom";
import { range, rgb, shortened } from "format";

const MOST_COLUMNS = 16;
const MOST_ROW_NAMES = 25;
const MOST_COLUMN_NAMES = 12;
const MISSING = [150, 150, 150];
const [WHITE, DARKEST] = [[255, 255, 255], rgb(DARK_BLUE)];
const [BELOW, AT_MEAN, ABOVE] = [[33, 102, 172], [247, 247, 247], [178, 24, 43]];

const mix = (from, to, share) => from.map((part, at) => part + (to[at] - part) * share);
export const blues = (share) => mix(WHITE, DARKEST, share);
export const diverging = (deviations) => mix(AT_MEAN, deviations < 0 ? BELOW : ABOVE, Math.min(1, Math.abs(deviations) / HEAT_MAP_LIMIT));

// `cell(row, column)` gives { level, text, title }, or nothing for an empty cell.
export function heatTable(description, rows, columns, cell) {
  if (columns.length > MOST_COLUMNS) {
    return heatMap(description, rows, columns, rows.map((_, row) => columns.map((_, column) => cell(row, column)?.level ?? null)), blues);
  }
  const upright = columns.some((name) => name.length > 3) && "upright";
  const headings = columns.map((name) => html("th", { scope: "col" }, html("span", { class: upright }, shortened(name, 16))));
  const body = rows.map((name, row) => {
    const cells = range(columns.length).map((column) => cell(row, column) ?? {});
    const boxes = cells.map(({ level, text, title }) => html("td", { title, style: `--level: ${level ?? 0}` }, text));
    return html("tr", {}, html("th", { scope: "row" }, shortened(name, 16)), boxes);
  });
  const table = html("table", { class: "heat", "aria-label": description }, html("tr", {}, html("td", {}), headings), body);
  return html("div", { class: "scroll", tabindex: 0 }, table);
}

// `values` are rows of numbers, with null for a missing value.
export function heatMap(description, rows, columns, values, colour) {
  const canvas = html("canvas", { width: columns.length, height: rows.length, role: "img", "aria-label": description });
  const image = new ImageData(columns.length, rows.length);
  values.flat().forEach((value, at) => image.data.set([...(value === null ? MISSING : colour(value)), 255], 4 * at));
  canvas.getContext("2d").putImageData(image, 0, 0);
  const height = `--height: ${Math.max(6, Math.min(rows.length, MOST_ROW_NAMES)) * 0.9}rem`;
  return html("div", { class: "raster", style: height }, names(rows, MOST_ROW_NAMES, "rows"), canvas, names(columns, MOST_COLUMN_NAMES, "columns"));
}

// Evenly spaced names, each at the middle of its row or column.
function names(listed, most, side) {
  const step = Math.ceil(listed.length / most);
  const shown = range(listed.length).filter((at) => at % step === 0).map((at) => [at, shortened(listed[at], 14)]);
  const longest = Math.max(...shown.map(([, name]) => name.length));
  const spans = shown.map(([at, name]) => html("span", { style: `--at: ${(100 * (at + 0.5)) / listed.length}%` }, name));
  return html("div", { class: side, style: `--longest: ${longest}` }, spans);
}
