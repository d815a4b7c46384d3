// Samples or cells in two dimensions, and the colourings that the consensus map shares. Every one is drawn.

import { MEASUREMENT_RAMP, NO_GROUP } from "constants";
import { svg } from "dom";
import { WIDTH, imageOf, keysAt, label, picture, plotFigure, ramp, rgb, tip } from "drawing";
import { capital, counted, range } from "format";

const [HEIGHT, MARGIN, NUMBER_HEIGHT] = [Math.round(0.75 * WIDTH), 18, 26];
const MOST_CIRCLES = 1000; // more points are drawn as pixels
const RASTER_WIDTH = 800;

const measured = ramp(MEASUREMENT_RAMP);
const hex = (channels) => `#${channels.map((part) => Math.round(part).toString(16).padStart(2, "0")).join("")}`;
const PERCENTS = range(101).map((percent) => hex(measured(percent / 100)));

// A colouring has a `title`, a `key`, and a function `colourOf` for each item. Grey never covers another colour.
export function byCluster(source, clustering, only) {
  const numbers = only ? [only] : clustering.numbers;
  const colourOf = (item) => (only && clustering.clusters[item] !== only ? NO_GROUP : (source.colours[clustering.clusters[item] - 1] ?? NO_GROUP));
  const groups = numbers.map((number) => [clustering.givenName(number) ? `${number}: ${clustering.givenName(number)}` : `${number}`, source.colours[number - 1]]);
  const marks = numbers.map((number) => [number, clustering.members[number]]);
  return { title: only ? `Cluster ${only}` : "Clusters", colourOf, marks, key: { title: "Cluster", groups }, grey: only ? "others" : "no cluster" };
}

export function byMeasure(title, percentOf, ends) {
  return { title, colourOf: (item) => PERCENTS[Math.round(percentOf(item) ?? -1)] ?? NO_GROUP, key: { title, ramp: measured, ends, groups: [] }, grey: "not known" };
}

export function byLabel({ name, texts, codes, colours, percentiles, range: ends }) {
  if (percentiles) return byMeasure(`${capital(name)}, by rank`, (item) => percentiles[item], ends);
  const known = new Map(colours);
  const grey = texts.some((text) => text && !known.has(text)) ? "others, or not known" : "not known";
  return { title: name, colourOf: (item) => known.get(texts[codes[item]]) ?? NO_GROUP, key: { title: name, groups: colours }, grey };
}

// It has an entry for grey only if one of the `colours` is.
export const keyOf = ({ key, grey }, colours) => (colours.includes(NO_GROUP) ? { ...key, groups: [...key.groups, [grey, NO_GROUP]] } : key);

function pointsOf({ ids, map: { x, y, grid } }, { colourOf, marks = [] }) {
  const left = (item) => MARGIN + (x[item] / grid) * (WIDTH - 2 * MARGIN);
  const top = (item) => HEIGHT - MARGIN - (y[item] / grid) * (HEIGHT - 2 * MARGIN);
  const items = range(x.length).filter((item) => x[item] !== null);
  const [colours, radius] = [items.map(colourOf), Math.min(5, 90 / Math.sqrt(items.length))];
  const circle = (at) => svg("circle", { cx: left(items[at]), cy: top(items[at]), r: radius, fill: colours[at] }, tip(ids[items[at]]));
  const points = items.length > MOST_CIRCLES
    ? imageOf(dots(items, left, top, colours, radius), { width: WIDTH, height: HEIGHT, class: "smooth" })
    : range(items.length).sort((a, b) => (colours[b] === NO_GROUP) - (colours[a] === NO_GROUP)).map(circle);
  const numbers = marks.map(([number, members]) => numberAt(number, Float32Array.from(members, left), Float32Array.from(members, top)));
  return { colours, points: svg("g", {}, points, numbers) };
}

export function mapOf(source, colouring) {
  const [{ name }, { title }] = [source.map, colouring];
  const { colours, points } = (colouring.drawn ??= pointsOf(source, colouring));
  const key = keysAt(HEIGHT + 6, WIDTH, [keyOf(colouring, colours)]);
  const outline = svg("rect", { x: 0.5, y: 0.5, width: WIDTH - 1, height: HEIGHT - 1, class: "grid" });
  const caption = `All ${counted(colours.length, source.unit)}, drawn on ${name}. A two-dimensional view can hide real separations between clusters, and can suggest false ones.`;
  return plotFigure(title, [source.dataset], picture(WIDTH, key.bottom, `${title}, on ${name}`, outline, points.cloneNode(true), key.marks), caption);
}

// A cluster's number goes in its middle, or above it if the cluster is so tight that the number would hide it.
function numberAt(number, lefts, tops) {
  for (const places of [lefts, tops]) places.sort();
  const quantile = (sorted, share) => sorted[Math.floor(share * sorted.length)];
  const isTight = quantile(tops, 0.95) - quantile(tops, 0.05) < NUMBER_HEIGHT;
  return label(quantile(lefts, 0.5), isTight ? quantile(tops, 0.05) - 6 : quantile(tops, 0.5) + 4, `${number}`, "middle", { class: "strong" });
}

// Straight into the pixels, since 100,000 circles would take too long.
function dots(items, left, top, colours, size) {
  const scale = RASTER_WIDTH / WIDTH;
  const image = new ImageData(RASTER_WIDTH, Math.round(scale * HEIGHT));
  const pixels = new Uint32Array(image.data.buffer);
  const packed = new Map([...new Set(colours)].map((colour) => [colour, new Uint32Array(Uint8Array.of(...rgb(colour), 255).buffer)[0]]));
  const radius = Math.max(1, Math.round(size * scale));
  const steps = range(2 * radius + 1).map((at) => at - radius);
  const disc = steps.flatMap((down) => steps.filter((across) => down ** 2 + across ** 2 <= radius ** 2 + radius - 1).map((across) => down * RASTER_WIDTH + across));
  items.forEach((item, at) => {
    const [centre, colour] = [Math.round(scale * top(item)) * RASTER_WIDTH + Math.round(scale * left(item)), packed.get(colours[at])];
    for (const offset of disc) if (colours[at] !== NO_GROUP || !pixels[centre + offset]) pixels[centre + offset] = colour;
  });
  return image;
}
