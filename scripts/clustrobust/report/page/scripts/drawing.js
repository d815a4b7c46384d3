// What the plots share. Each is one SVG element with its own colour key, so that it can be saved whole.

import { html, svg } from "dom";
import { range, shortened, whole } from "format";
import { savers } from "saving";

export const LINE = 12; // the height of a name
const [KEY_LINE, RAMP_WIDTH, RAMP_STEPS, LONGEST_GROUP] = [17, 90, 18, 32];
const ruler = Object.assign(html("canvas", {}).getContext("2d"), { font: '11px Arial, "Liberation Sans", sans-serif' });

// That of a column of the page, so that no label is scaled down.
export const WIDTH = Math.floor(Math.max(290, Math.min(536, innerWidth > 928 ? innerWidth / 2 - 76 : innerWidth - 72)));

export const textWidth = (...texts) => Math.ceil(Math.max(0, ...texts.map((text) => ruler.measureText(text).width)));
export const tip = (text) => svg("title", {}, text);
export const label = (x, y, text, anchor = "middle", more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
export const upright = (x, y, text, anchor = "end") => label(x + 4, y, text, anchor, { transform: `rotate(-90 ${x + 4} ${y})` });
export const box = (x, y, width, height, fill, ...children) => svg("rect", { x, y, width, height, fill }, children);
export const picture = (width, height, description, ...marks) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, role: "img", "aria-label": description }, marks);

// `names` make up the name of a saved file. `drawing` is a plot, or a box that holds one.
export function plotFigure(title, names, drawing, caption, ...controls) {
  const buttons = html("p", { class: "savers" }, savers(drawing.querySelector("svg") ?? drawing, [...names, title]), controls);
  return html("figure", {}, html("h4", {}, title), drawing, buttons, html("figcaption", {}, caption));
}

// The red, green and blue of a colour such as "#0072b2".
export const rgb = (hex) => hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
export const css = (channels) => `rgb(${channels.map(Math.round)})`;

// A function from a share, between 0 and 1, to the red, green and blue at that place among the colours.
export function ramp(colours) {
  const stops = colours.map(rgb);
  return (share) => {
    const place = Math.max(0, Math.min(1, share)) * (stops.length - 1);
    const at = Math.min(stops.length - 2, Math.floor(place));
    return stops[at].map((from, channel) => from + (stops[at + 1][channel] - from) * (place - at));
  };
}

// Each key is { title, groups: [[name, colour]] }, and may also have a `ramp` and the `ends` of it. They flow like text.
export function keysAt(top, width, keys) {
  let [x, y] = [0, top - KEY_LINE];
  const advance = (length) => {
    if (x + length > width) [x, y] = [0, y + KEY_LINE];
    x += length + 10;
    return x - length - 10;
  };
  const marks = keys.map(({ title, groups = [], ramp, ends }) => {
    [x, y] = [0, y + KEY_LINE];
    const heading = `${shortened(title, 44)}:`;
    const drawn = [label(advance(textWidth(heading) - 4), y + 10, heading, "start")];
    if (ramp) {
      const [low, step] = [textWidth(ends[0]) + 4, RAMP_WIDTH / RAMP_STEPS];
      const left = advance(low + RAMP_WIDTH + 4 + textWidth(ends[1]));
      drawn.push(label(left, y + 10, ends[0], "start"), label(left + low + RAMP_WIDTH + 4, y + 10, ends[1], "start"));
      drawn.push(range(RAMP_STEPS).map((at) => box(left + low + at * step, y + 1, step + 0.5, 10, css(ramp(at / (RAMP_STEPS - 1))))));
      drawn.push(svg("rect", { x: left + low, y: y + 1, width: RAMP_WIDTH, height: 10, class: "grid" }));
    }
    for (const [name, colour] of groups) {
      const text = shortened(name, LONGEST_GROUP);
      const left = advance(13 + textWidth(text));
      drawn.push(box(left, y + 1, 10, 10, colour, tip(name)), label(left + 13, y + 10, text, "start"));
    }
    return drawn;
  });
  return { marks: svg("g", { class: "key" }, marks), bottom: y + KEY_LINE };
}

export function roundTicks(low, high, least = 0) {
  const rough = Math.max((high - low) / 4 || 1, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first) + 1;
  return Array.from({ length: count }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

// A plotting area with grid lines at `ticks`; x runs from 0 to 1 across it.
export function frame(ticks, top, bottom, title = "") {
  const left = 64;
  const x = (share) => left + share * (WIDTH - 16 - left);
  const y = (value) => bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - top);
  const grid = ticks.map((tick) => [
    svg("line", { x1: x(0), x2: x(1), y1: y(tick), y2: y(tick), class: tick === 0 ? "axis" : "grid" }),
    label(left - 6, y(tick) + 4, whole(tick).replace("-", "−"), "end"),
  ]);
  return { x, y, grid: [grid, title && upright(8, (top + bottom) / 2, title, "middle")] };
}

export function imageOf(pixels, attributes) {
  const canvas = html("canvas", { width: pixels.width, height: pixels.height });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0);
  return svg("image", { href: canvas.toDataURL(), preserveAspectRatio: "none", ...attributes });
}
