// Small plots. Each takes rows of an embedded table and returns an element.

import { BLANK } from "constants";
import { svg } from "dom";
import { WIDTH, frame, label, picture, roundTicks, textWidth, tip, upright } from "drawing";
import { counted, decimal, shortened, whole } from "format";
import { heatTable, spaced } from "heat";

const fieldsOf = (run) => run.split(/,(?=[\w.-]+=)/); // of "power=6,deep_split=2"; a value may itself contain commas
const settingOf = (run) => fieldsOf(run).map((field) => field.slice(field.indexOf("=") + 1)).join(", ");
export const variedIn = (run) => fieldsOf(run).map((field) => field.split("=")[0]).join(", ");

export function agreementPlot(runs, rows) {
  const names = runs.map((row) => row.run);
  const jaccard = new Map();
  for (const row of rows) {
    jaccard.set(`${row.run_a}\t${row.run_b}`, row.jaccard).set(`${row.run_b}\t${row.run_a}`, row.jaccard);
  }
  return heatTable("Agreement between runs", names.map(settingOf), names.map(settingOf), (a, b) => {
    const level = jaccard.get(`${names[a]}\t${names[b]}`) ?? null;
    if (a === b) return { level: 1 };
    const title = `${names[a]} and ${names[b]}: ${level === null ? "undefined" : decimal(level)}`;
    return level === null ? { text: BLANK, title } : { level, text: decimal(level).replace(/^0|\.00$/, ""), title };
  }, { title: "Jaccard index", ends: ["0", "1"] });
}

export function sizesPlot(runs, rows) {
  const starts = [...new Set(rows.map((row) => row.size_from))].sort((a, b) => b - a);
  const bins = starts.map((start) => rows.find((row) => row.size_from === start));
  const names = bins.map((bin) => (bin.size_from === bin.size_to ? `${bin.size_from}` : `${bin.size_from}–${bin.size_to}`));
  const most = Math.max(...rows.map((row) => row.clusters));
  return heatTable("Cluster sizes by setting", names, runs.map((row) => settingOf(row.run)), (bin, at) => {
    const row = rows.find(({ run, size_from }) => run === runs[at].run && size_from === starts[bin]);
    return row && { level: Math.sqrt(row.clusters / most), text: `${row.clusters}`, title: `${row.run}: ${row.clusters} of size ${names[bin]}` };
  }, { title: "Clusters, on a square-root scale", ends: ["0", whole(most)] });
}

// `rows` count the genes, samples or cells (the `unit`) in bins of a measure that runs from 0 to 1.
export function spreadPlot(rows, measure, unit) {
  const { x, y, grid } = frame(roundTicks(0, Math.max(...rows.map((row) => row.items)), 1), 8, 170, `${unit}s`);
  const bars = rows.map((row) => {
    const box = { x: x(row.robustness_from) + 1, width: x(row.robustness_to) - x(row.robustness_from) - 2, y: y(row.items), height: y(0) - y(row.items) };
    return svg("rect", { ...box, class: "bar" }, tip(`${row.robustness_from} to ${row.robustness_to}: ${counted(row.items, unit)}`));
  });
  const ticks = [0, 0.2, 0.4, 0.6, 0.8, 1].map((tick) => label(x(tick), 186, `${tick}`));
  return picture(WIDTH, 210, `Spread of ${measure}`, grid, bars, ticks, label(x(0.5), 204, measure));
}

// Each panel is { title, means, sds }, with a value or null for each of `samples`. `sds` give a band, and may be absent.
export function profilesPlot(description, samples, panels) {
  const extremes = panels.flatMap(({ means, sds }) => means.map((mean, at) => Math.abs(mean ?? 0) + (sds?.[at] ?? 0)));
  const reach = Math.ceil(extremes.reduce((most, value) => Math.max(most, value), 1));
  const step = panels.length > 1 ? 100 : 150;
  const share = (at) => at / Math.max(1, samples.length - 1);
  const drawn = panels.map(({ title, means, sds }, number) => {
    const { x, y, grid } = frame([-reach, 0, reach], number * step + 20, (number + 1) * step - 8, "SD");
    const known = [...means.keys()].filter((at) => means[at] !== null);
    const path = (side) => known.map((at) => `${x(share(at))},${y(means[at] + side * (sds?.[at] ?? 0))}`);
    const dot = (at) => svg("circle", { cx: x(share(at)), cy: y(means[at]), r: known.length > 40 ? 1.2 : 2.2, class: "dot" }, tip(`${samples[at]}: ${decimal(means[at])}`));
    return [
      grid,
      title && label(x(0), number * step + 13, title, "start", { class: "strong" }),
      svg("polygon", { points: [...path(1), ...path(-1).reverse()].join(" "), class: "band" }),
      svg("polyline", { points: path(0).join(" "), class: "line" }),
      known.map(dot),
    ];
  });
  const [{ x }, top, names] = [frame([0, 1], 0, 1), panels.length * step + 2, samples.map((name) => shortened(name, 16))];
  const ticks = spaced(names.length, (x(1) - x(0)) / names.length).map((at) => upright(x(share(at)), top, names[at]));
  return picture(WIDTH, top + 6 + textWidth(...names), description, drawn, ticks);
}

export function scanPlot(rows, graph) {
  const { x, y, grid } = frame(roundTicks(0, Math.max(...rows.map((row) => row.count)), 1), 34, 160, "groups");
  const share = (at) => (at + 0.5) / rows.length;
  const width = (x(1) - x(0)) / rows.length - 2;
  const bars = rows.map((row, at) => {
    const marks = [row.threshold === graph.threshold && "used", row.threshold === graph.spectral_threshold && "picked"].filter(Boolean);
    const box = { x: x(share(at)) - width / 2, width, y: y(row.count), height: y(0) - y(row.count) };
    return [
      svg("rect", { ...box, class: marks.length ? "bar chosen" : "bar" }, tip(`${row.threshold}: ${whole(row.count)} groups, ${whole(row.edges)} edges`)),
      marks.map((mark, line) => label(x(share(at)), y(row.count) - 5 - 13 * line, mark, "middle", { class: "strong" })),
      at % Math.ceil(rows.length / 5) ? [] : label(x(share(at)), 176, decimal(row.threshold)),
    ];
  });
  return picture(WIDTH, 200, "Threshold scan", grid, bars, label(x(0.5), 194, "correlation threshold"));
}
