// Samples or cells in two dimensions. Every one is drawn.

import { figure, html } from "dom";
import { capital, counted, range, rgb } from "format";

const [WIDTH, HEIGHT, MARGIN, NUMBER_HEIGHT] = [800, 600, 32, 40];
const PALETTE = ["0072b2", "e69f00", "009e73", "cc79a7", "56b4e9", "d55e00", "8e6bbf", "b5b518", "a0623c", "17becf", "e7408b", "6a9f2f"];
const RAMP = ["d55e00", "e6c229", "2a9d8f", "2563c9"];
const OTHER = "a3a9b0";

const swatch = (hex, text) => html("span", {}, html("i", { style: `background: #${hex}` }), text);

// A colouring has `shades`, a function `shadeOf` that gives each point's position among them, and a legend (`key`).
// Position 0 is grey, and never covers another point.
export function byCluster(clustering, only) {
  const shades = [OTHER, ...PALETTE];
  const shadeOf = (item) => {
    const cluster = clustering.clusters[item];
    return cluster && (!only || cluster === only) ? 1 + ((cluster - 1) % PALETTE.length) : 0;
  };
  const marks = only ? [only] : clustering.numbers;
  return { shades, shadeOf, marks: marks.map((number) => [number, clustering.members[number]]), title: only ? `Cluster ${only}` : "Clusters" };
}

export function byMeasure(title, percents, [low, high]) {
  const shade = (percent) => {
    const at = Math.min(RAMP.length - 2, Math.floor((percent / 100) * (RAMP.length - 1)));
    const [from, to, share] = [rgb(RAMP[at]), rgb(RAMP[at + 1]), (percent / 100) * (RAMP.length - 1) - at];
    return from.map((part, index) => Math.round(part + (to[index] - part) * share).toString(16).padStart(2, "0")).join("");
  };
  const ramp = html("span", {}, `${low} `, html("i", { class: "ramp", style: `background: linear-gradient(to right, #${RAMP.join(", #")})` }), high);
  return { shades: [OTHER, ...range(101).map(shade)], shadeOf: (item) => (percents[item] === null ? 0 : 1 + Math.round(percents[item])), key: [ramp, swatch(OTHER, "none")], title };
}

export function byLabel({ name, texts, codes, percentiles, range: extent }) {
  if (percentiles) return byMeasure(`${capital(name)}, by rank`, percentiles, extent);
  const counts = texts.map(() => 0);
  for (const code of codes) counts[code]++;
  const commonest = range(texts.length).filter((code) => texts[code]).sort((a, b) => counts[b] - counts[a]).slice(0, PALETTE.length);
  const key = commonest.map((code, at) => swatch(PALETTE[at], texts[code]));
  if (commonest.length < texts.length) key.push(swatch(OTHER, "others, or not known"));
  return { shades: [OTHER, ...PALETTE], shadeOf: (item) => 1 + commonest.indexOf(codes[item]), key, title: name };
}

export function mapOf(source, { shades, shadeOf, marks = [], key = [], title }) {
  const { x, y, grid, name } = source.map;
  const place = (item) => [MARGIN + (x[item] / grid) * (WIDTH - 2 * MARGIN), HEIGHT - MARGIN - (y[item] / grid) * (HEIGHT - 2 * MARGIN)];
  const items = range(x.length).filter((item) => x[item] !== null);
  const canvas = html("canvas", { width: WIDTH, height: HEIGHT, role: "img", "aria-label": `${title}, on ${name}` });
  canvas.getContext("2d").putImageData(dots(items, place, shadeOf, shades), 0, 0);
  const numbers = marks.map(([number, members]) => numberAt(number, members.map(place)));
  const caption = `All ${counted(items.length, source.unit)}, drawn on ${name}. A two-dimensional view can hide real separations between clusters, and can suggest false ones.`;
  return figure(title, [html("div", { class: "map" }, canvas, numbers), html("p", { class: "key" }, key)], caption);
}

// A cluster's number goes in its middle, or above it if the cluster is so tight that the number would hide it.
function numberAt(number, places) {
  const [lefts, tops] = [0, 1].map((axis) => Float32Array.from(places, (place) => place[axis]).sort());
  const quantile = (sorted, share) => sorted[Math.floor(share * sorted.length)];
  const isTight = quantile(tops, 0.95) - quantile(tops, 0.05) < NUMBER_HEIGHT;
  const style = `left: ${(100 * quantile(lefts, 0.5)) / WIDTH}%; top: ${(100 * quantile(tops, isTight ? 0.05 : 0.5)) / HEIGHT}%`;
  return html("b", { style, class: isTight && "above" }, `${number}`);
}

// Straight into the pixels, since 100,000 calls to draw would take too long.
function dots(items, place, shadeOf, shades) {
  const image = new ImageData(WIDTH, HEIGHT);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = new Uint32Array(Uint8Array.from(shades.flatMap((hex) => [...rgb(hex), 255])).buffer);
  const radius = Math.max(1, Math.min(9, Math.round(150 / Math.sqrt(items.length))));
  const steps = range(2 * radius + 1).map((at) => at - radius);
  const disc = steps.flatMap((down) => steps.filter((across) => down ** 2 + across ** 2 <= radius ** 2 + radius - 1).map((across) => down * WIDTH + across));
  for (const item of items) {
    const [[left, top], shade] = [place(item), shadeOf(item)];
    const centre = Math.round(top) * WIDTH + Math.round(left);
    for (const offset of disc) if (shade || !pixels[centre + offset]) pixels[centre + offset] = colours[shade];
  }
  return image;
}
