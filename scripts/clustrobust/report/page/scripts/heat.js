// Heat maps: with a number in each cell where there is room, and else a pixel for each.

import { CONSENSUS_RAMP, HEAT_MAP_LIMIT, NO_GROUP } from "constants";
import { svg } from "dom";
import { LINE, WIDTH, box, css, imageOf, keysAt, label, picture, ramp, rgb, textWidth, tip, upright } from "drawing";
import { range, shortened } from "format";

const [NARROWEST_CELL, CELL_HEIGHT, TRACK] = [19, 20, 13];
const [MOST_ROWS, MOST_NAMED] = [25, 56]; // rows that get the height of a name, in any map and in a square one

export const blues = ramp(CONSENSUS_RAMP);
const redBlue = ramp(["#2166ac", "#f7f7f7", "#b2182b"]);
export const diverging = (deviations) => redBlue(0.5 + deviations / (2 * HEAT_MAP_LIMIT));
export const DIVERGING_KEY = { title: "Standard deviations from the mean", ramp: redBlue, ends: [`−${HEAT_MAP_LIMIT}`, `+${HEAT_MAP_LIMIT}`] };

// `cell(row, column)` gives { level, text, title }, or nothing for an empty cell. A level runs from 0 to 1.
export function heatTable(description, rows, columns, cell, key) {
  const cells = rows.map((_, row) => columns.map((_, column) => cell(row, column) ?? {}));
  const [names, keys] = [rows.map((name) => shortened(name, 16)), [{ ...key, ramp: blues }]];
  const left = textWidth(...names) + 6;
  const width = Math.min(40, (WIDTH - left) / columns.length);
  if (width < NARROWEST_CELL) {
    const values = cells.map((row) => row.map(({ level }) => level ?? 0));
    return heatMap(description, { rows, columns, values, colour: blues, keys, tell: (row, column) => cells[row][column].title });
  }
  const boxes = cells.map((row, down) => row.map(({ level = 0, text, title }, across) => {
    const [x, y] = [left + across * width, down * CELL_HEIGHT];
    return [box(x, y, width - 1, CELL_HEIGHT - 1, css(blues(level)), title && tip(title)), text && label(x + width / 2, y + 14, text, "middle", { class: level > 0.68 ? "on-dark" : "on-light", "pointer-events": "none" })];
  }));
  const headings = columnNames(columns, left, width, rows.length * CELL_HEIGHT + 4);
  const legend = keysAt(headings.bottom + 6, WIDTH, keys);
  return picture(WIDTH, legend.bottom, description, boxes, names.map((name, at) => label(left - 5, at * CELL_HEIGHT + 14, name, "end")), headings.marks, legend.marks);
}

// `values` are rows of numbers, with null for a missing one. A track is { name, colours }, with a colour for each column.
// `tell(row, column)` is shown on pointing at a cell. With `everyName`, the map grows until all its names fit.
export function heatMap(description, { rows, columns, values, colour, keys, tracks = [], tell, isSquare, everyName }) {
  const names = rows.map((name) => shortened(name, everyName ? 60 : 16));
  const left = textWidth(...names, ...tracks.map(({ name }) => shortened(name, 16))) + 6;
  const width = everyName ? Math.max(WIDTH - left - 2, columns.length * LINE) : WIDTH - left - 2;
  const height = isSquare ? Math.max(width, rows.length <= MOST_NAMED ? rows.length * (LINE - 1) : 0) : Math.max(6, Math.min(rows.length, MOST_ROWS)) * (LINE + 2);
  const [top, rowHeight] = [tracks.length ? tracks.length * TRACK + 4 : 4, height / rows.length];
  const map = imageOf(pixelsOf(values, (value) => (value === null ? rgb(NO_GROUP) : colour(value))), { x: left, y: top, width, height });
  const pointed = map.appendChild(tip(""));
  map.addEventListener("mousemove", ({ clientX, clientY }) => {
    const { x, y, width, height } = map.getBoundingClientRect();
    const [row, column] = [[clientY - y, height, rows], [clientX - x, width, columns]].map(([offset, length, listed]) => Math.max(0, Math.min(listed.length - 1, Math.floor((offset / length) * listed.length))));
    pointed.textContent = tell?.(row, column) ?? `${rows[row]}, ${columns[column]}`;
  });
  const above = tracks.map(({ name, colours }, at) => [
    imageOf(pixelsOf([colours], rgb), { x: left, y: at * TRACK + 1, width, height: TRACK - 2, class: "track" }),
    label(left - 5, at * TRACK + 10, shortened(name, 16), "end"),
  ]);
  const beside = spaced(rows.length, rowHeight).map((at) => label(left - 5, top + (at + 0.5) * rowHeight + 4, names[at], "end"));
  const below = columnNames(columns, left, width / columns.length, top + height + 4, everyName ? 60 : 16);
  const legend = keysAt(below.bottom + 6, WIDTH, keys);
  const outline = svg("rect", { x: left, y: top, width, height, class: "grid" });
  return picture(left + width + 2, legend.bottom, description, map, outline, above, svg("g", { class: "rows" }, beside), below.marks, legend.marks);
}

// The positions of as many names as there is room for.
export const spaced = (count, room) => range(count).filter((at) => at % Math.ceil((LINE - 1.5) / room) === 0);

function columnNames(columns, left, width, top, longest = 16) {
  const names = columns.map((name) => shortened(name, longest));
  const [length, middle] = [textWidth(...names), (at) => left + (at + 0.5) * width];
  if (length + 3 <= width) return { marks: names.map((name, at) => label(middle(at), top + 9, name)), bottom: top + LINE };
  return { marks: spaced(names.length, width).map((at) => upright(middle(at), top, names[at])), bottom: top + length };
}

function pixelsOf(rows, colour) {
  const [pixels, known] = [new ImageData(rows[0].length, rows.length), new Map()];
  rows.flat().forEach((value, at) => {
    if (!known.has(value)) known.set(value, [...colour(value), 255]);
    pixels.data.set(known.get(value), 4 * at);
  });
  return pixels;
}
