// The plots of the modules and clusters from `choose`.

import { MOST_CURVES } from "constants";
import { html, svg } from "dom";
import { WIDTH, frame, keysAt, label, picture, plotFigure, roundTicks } from "drawing";
import { counted, decimal, probability, shortened, thinned, whole } from "format";
import { DIVERGING_KEY, blues, diverging, heatMap } from "heat";
import { byCluster, byLabel, byMeasure, keyOf, mapOf } from "map";
import { profilesPlot } from "plots";
import { change } from "state";

const MOST_TRACKS = 6;

export function eigengenesOf({ dataset, eigengenes: { samples, step, levels } }, clustering) {
  const values = levels[clustering.name];
  const tell = (row, column) => `Module ${row + 1}, ${samples[column]}: ${decimal(values[row][column])}`;
  const drawing = heatMap("Each module's eigengene", { rows: values.map((_, at) => `${at + 1}`), columns: samples, values, colour: diverging, keys: [DIVERGING_KEY], tell });
  return plotFigure("The modules across the samples", [dataset], drawing, `Each row is a module's eigengene, the expression pattern that its genes share.${thinned(step, "sample")}`);
}

export function moduleOf(source, clustering, module) {
  const [{ profiles, eigengenes: { samples, step, levels } }, names] = [source, [source.dataset, `module ${module}`]];
  const [genes, size] = [profiles.drawn[clustering.name][module - 1], clustering.members[module].length];
  const [rows, values] = [genes.map((item) => source.shortName(item)), genes.map((item) => profiles.genes[item])];
  const heat = heatMap(`Genes of module ${module}`, { rows, columns: samples, values, colour: (value) => diverging(value / profiles.scale), keys: [DIVERGING_KEY] });
  const which = genes.length < size ? `Only the ${genes.length} of its ${whole(size)} genes that follow the eigengene most closely are drawn.` : `All ${counted(size, "gene")} are drawn.`;
  const eigengene = profilesPlot(`Eigengene of module ${module}`, samples, [{ means: levels[clustering.name][module - 1] }]);
  return [
    plotFigure("Its genes", names, heat, `${which} Missing values are grey.${thinned(step, "sample")}`),
    plotFigure("Its eigengene", names, eigengene, `The pattern that its genes share, in standard deviations.${thinned(step, "sample")}`),
  ];
}

export function consensusOf(source, clustering, view) {
  const [{ items, percents, step }, everyName] = [source.consensus, view.get("names") === "all"];
  const names = items.map((item) => source.ids[item]);
  const labels = source.labels.filter(({ isDepth }) => !isDepth).slice(0, MOST_TRACKS);
  const colourings = [...(clustering.numbers.length ? [["Cluster", byCluster(source, clustering)]] : []), ...labels.map((known) => [known.name, byLabel(known)])];
  const tracks = colourings.map(([name, colouring]) => ({ name, colouring, colours: items.map(colouring.colourOf) }));
  const keys = [{ title: "Share of resamples together", ramp: blues, ends: ["0", "1"] }, ...tracks.map(({ colouring, colours }) => keyOf(colouring, colours))];
  const tell = (row, column) => `${names[row]} and ${names[column]}: ${decimal(percents[row][column] && percents[row][column] / 100)}`;
  const drawing = heatMap("Consensus matrix", { rows: names, columns: names, values: percents, colour: (percent) => blues(percent / 100), keys, tracks, tell, isSquare: true, everyName });
  const isCut = drawing.querySelector(".rows").textContent !== names.join("");
  const toggle = (everyName || isCut) && html("button", { type: "button", class: "link", id: `names/${source.key}`, click: () => change({ names: everyName ? "" : "all" }) }, everyName ? "Fit the map to the page" : "Show every name");
  const explanation = clustering.numbers.length ? "Stable clusters appear as dark squares." : "No candidate was accepted, so this shows the best one.";
  const caption = `How often two samples were in the same cluster when the data were resampled. ${explanation}${thinned(step, "sample")}`;
  return plotFigure("Consensus", [source.dataset], everyName ? html("div", { class: "scroll", tabindex: 0 }, drawing) : drawing, caption, toggle);
}

export function survivalOf(source, clustering) {
  const [total, tests] = [clustering.rows("logrank").length, clustering.rows("logrank").slice(0, MOST_CURVES)];
  const ticks = roundTicks(0, Math.max(...clustering.rows("survival").map((row) => row.time)));
  const { x, y, grid } = frame([0, 0.25, 0.5, 0.75, 1], 8, 220, "Share without the event");
  const at = (time) => x(time / ticks.at(-1));
  const curves = tests.map(({ cluster }) => {
    const rows = clustering.rows("survival", cluster);
    const steps = rows.map((row) => `H${at(row.time)}V${y(row.survival)}`);
    const censored = rows.filter((row) => row.censored).map((row) => `M${at(row.time)},${y(row.survival) - 4}v8`);
    return svg("path", { d: `M${at(0)},${y(1)}${steps.join("")}${censored.join("")}`, fill: "none", stroke: source.colours[cluster - 1], "stroke-width": 1.5 });
  });
  const key = keysAt(262, WIDTH, [{ title: "Cluster", groups: tests.map(({ cluster, samples }) => [`${cluster} (n = ${samples})`, source.colours[cluster - 1]]) }]);
  const drawing = picture(WIDTH, key.bottom, "Kaplan-Meier curves", grid, curves, ticks.map((tick) => label(at(tick), 236, whole(tick))), label(x(0.5), 252, shortened(source.time, 40)), key.marks);
  const test = tests[0].p === null ? "" : ` The log-rank test of all clusters gives p = ${probability(tests[0].p)}.`;
  return plotFigure("Survival", [source.dataset, clustering.name], drawing, `Kaplan-Meier curves${total > tests.length ? ` of the ${tests.length} largest clusters` : ""}. A tick marks a censored time.${test}`);
}

// Each as [name, text].
export const colourChoices = (source) => [["cluster", "cluster"], ["confidence", "confidence"], ...source.labels.map(({ name }) => [`label/${name}`, name])];

export function colouredMap(source, clustering, colour) {
  if (!source.map) return null;
  const known = source.labels.find(({ name }) => `label/${name}` === colour);
  if (known) return mapOf(source, byLabel(known));
  if (colour !== "confidence") return mapOf(source, (clustering.colouring ??= byCluster(source, clustering))); // it is shown twice
  return mapOf(source, byMeasure("Confidence", (item) => 100 * (clustering.confidenceOf(item) ?? -1), ["0", "1"]));
}
