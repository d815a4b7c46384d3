// Draws a dataset's and a sweep's plots when they are first opened.

import { BLANK } from "constants";
import { all, figure, html, note } from "dom";
import { plotFigure } from "drawing";
import { capital, counted, decimal, whole } from "format";
import { numbersLink } from "numbers";
import { rowsOf, tables, tablesLoaded } from "packets";
import { agreementPlot, profilesPlot, scanPlot, sizesPlot, spreadPlot, variedIn } from "plots";
import { sourceOf } from "sources";
import { watch } from "state";
import { numbers, tableOf } from "tables";

const plot = (title, caption, drawing, table, ...names) => plotFigure(title, names, drawing, caption, numbersLink(table, ...names));
const nothing = (title, reason) => html("div", {}, html("h4", {}, title), note(reason));

function scanOf(dataset) {
  const rows = rowsOf(tables.thresholds, dataset);
  if (!rows.length) return nothing("Threshold scan", "No scan was recorded for this dataset.");
  const caption = "The number of groups that the spectral scan finds in the correlation graph at each threshold. The labels mark the threshold that the scan picked and the one that was used. Only paraclique uses the threshold.";
  return plot("Threshold scan", caption, scanPlot(rows, rowsOf(tables.graphs, dataset)[0]), "thresholds", dataset);
}

function runsTable(runs, recommended, unit) {
  return tableOf("runs", runs, [
    ["Run", (row) => (row.run === recommended ? html("b", {}, `${row.run} (recommended)`) : row.run)],
    numbers("Clusters", (row) => row.clusters, whole),
    numbers("Largest", (row) => row.largest, whole),
    numbers("Unclustered", (row) => row.unclustered, whole),
    numbers("Mean agreement", (row) => row.mean_agreement, decimal),
    numbers("Correlation in clusters", (row) => row.within_correlation, decimal),
    [`Silhouette (${unit}s used)`, (row) => (row.silhouette === null ? BLANK : `${decimal(row.silhouette)} (${whole(row.silhouette_items)})`), "number", (row) => row.silhouette],
    ["Cautions", (row) => row.cautions.replaceAll(" | ", "; "), "words"],
  ]);
}

function plotsOf(dataset, algorithm) {
  const sweep = [dataset, algorithm];
  const { unit } = sourceOf(`study/${dataset}`);
  const runs = rowsOf(tables.runs, ...sweep);
  const table = runsTable(runs, rowsOf(tables.recommendations, ...sweep)[0]?.run, unit);
  return [
    agreementOf(sweep, runs, unit),
    sizesOf(sweep, runs, unit),
    spreadOf(sweep, unit),
    coresOf(sweep, unit),
    html("div", { class: "wide" }, figure("Each run", table, numbersLink("runs", ...sweep))),
  ];
}

function agreementOf(sweep, runs, unit) {
  const rows = rowsOf(tables.agreement, ...sweep);
  if (rows.every((row) => row.jaccard === null)) {
    return nothing("Agreement between runs", runs.length > 1 ? `No run puts two ${unit}s together.` : "There is only one run.");
  }
  const caption = `Of the pairs of ${unit}s that either run puts together, the share that both do (Jaccard index). A strongly coloured block is a range of settings that agree.`;
  return plot(`Agreement between runs, by ${variedIn(runs[0].run)}`, caption, agreementPlot(runs, rows), "agreement", ...sweep);
}

function sizesOf(sweep, runs, unit) {
  const rows = rowsOf(tables.cluster_sizes, ...sweep);
  if (!rows.length) return nothing("Cluster sizes by setting", "No run has a cluster.");
  const caption = `The number of clusters of each size in each run. Rows are sizes, in ${unit}s, and columns are runs.`;
  return plot(`Cluster sizes, by ${variedIn(runs[0].run)}`, caption, sizesPlot(runs, rows), "cluster_sizes", ...sweep);
}

function spreadOf(sweep, unit) {
  const rows = rowsOf(tables.item_spread, ...sweep);
  const title = `${capital(unit)}s, by how robustly they cluster`;
  if (!rows.some((row) => row.items)) return nothing(title, `No run puts two ${unit}s together.`);
  const caption = `${capital(unit)}s at the right end stay with the same ${unit}s at every setting. Those that never share a cluster with another ${unit} are not counted.`;
  return plot(title, caption, spreadPlot(rows, `${unit} robustness`, unit), "item_spread", ...sweep);
}

function coresOf(sweep, unit) {
  const rows = rowsOf(tables.core_profiles, ...sweep);
  const title = "Profiles of the largest cores";
  if (!rows.length) return nothing(title, "This sweep has no core.");
  const cores = [...Map.groupBy(rows, (row) => row.core).values()];
  const panels = cores.map((profile) => ({
    title: `Core ${profile[0].core}: ${counted(profile[0].size, unit)}`,
    means: profile.map((row) => row.mean),
    sds: profile.map((row) => row.sd),
  }));
  const caption = `The line is the mean of the ${unit}s' standardised values, and the band is their standard deviation. Where one pattern dominates, anticorrelated ${unit}s are inverted first. A wide band around a flat line means that there is no shared pattern.`;
  return plot(title, caption, profilesPlot(title, cores[0].map((row) => row.sample), panels), "core_profiles", ...sweep);
}

function drawOpenOnes() {
  for (const holder of all(".dataset[open] .scan:empty")) holder.append(scanOf(holder.closest(".dataset").dataset.dataset));
  for (const holder of all(".sweep[open] .plots:empty")) {
    holder.append(...plotsOf(holder.closest(".dataset").dataset.dataset, holder.closest(".sweep").dataset.algorithm));
  }
}

const drawWhenLoaded = () => tablesLoaded.then(drawOpenOnes);
watch(drawWhenLoaded);
addEventListener("beforeprint", drawOpenOnes);
document.addEventListener("toggle", drawWhenLoaded, true); // as when the browser's own search opens one
