// Draws a dataset's and a sweep's plots when they are first opened.

import { all, figure, html, note, tableOf } from "dom";
import { decimal, whole } from "format";
import { numbersLink } from "numbers";
import { rowsOf, tables } from "packets";
import { agreementPlot, profilesPlot, scanPlot, sizesPlot, spreadPlot, variedIn } from "plots";
import { watch } from "state";

const plot = (title, caption, drawing, ...numbers) => figure(title, drawing, `${caption} `, numbersLink(...numbers));
const nothing = (title, reason) => html("div", {}, html("h4", {}, title), note(reason));

function scanOf(dataset) {
  const rows = rowsOf(tables.thresholds, dataset);
  if (!rows.length) return nothing("Threshold scan", "No scan was recorded for this dataset.");
  const caption = "Groups that the spectral scan finds in the correlation graph at each threshold. Only paraclique uses the threshold.";
  return plot("Threshold scan", caption, scanPlot(rows, rowsOf(tables.graphs, dataset)[0]), "thresholds", dataset);
}

function runsTable(runs, suggested) {
  return tableOf(runs, [
    ["Run", (row) => (row.run === suggested ? html("b", {}, `${row.run} (suggested)`) : row.run)],
    ["Clusters", (row) => whole(row.clusters), "number"],
    ["Largest", (row) => whole(row.largest), "number"],
    ["Unclustered", (row) => whole(row.unclustered), "number"],
    ["Mean agreement", (row) => decimal(row.mean_agreement), "number"],
    ["Correlation in clusters", (row) => decimal(row.within_correlation), "number"],
    ["Silhouette (items used)", (row) => (row.silhouette === null ? "–" : `${decimal(row.silhouette)} (${whole(row.silhouette_items)})`), "number"],
    ["Cautions", (row) => row.cautions.replaceAll(" | ", "; "), "words"],
  ]);
}

function plotsOf(...sweep) {
  const runs = rowsOf(tables.runs, ...sweep);
  const agreement = rowsOf(tables.agreement, ...sweep);
  const sizes = rowsOf(tables.cluster_sizes, ...sweep);
  const spread = rowsOf(tables.item_spread, ...sweep);
  const profiles = rowsOf(tables.core_profiles, ...sweep);
  const table = runsTable(runs, rowsOf(tables.recommendations, ...sweep)[0]?.run);
  return [
    agreement.some((row) => row.jaccard !== null)
      ? plot(`Agreement between runs, by ${variedIn(runs[0].run)}`, "Of the pairs of items that either run puts together, the share that both do (Jaccard). A strong block is a range of settings that agree.", agreementPlot(runs, agreement), "agreement", ...sweep)
      : nothing("Agreement between runs", runs.length > 1 ? "No run puts two items together." : "There is only one run."),
    sizes.length
      ? plot(`Cluster sizes, by ${variedIn(runs[0].run)}`, "How many clusters of each size (rows, in items) each run has.", sizesPlot(runs, sizes), "cluster_sizes", ...sweep)
      : nothing("Cluster sizes by setting", "No run has a cluster."),
    spread.some((row) => row.items)
      ? plot("Items, by how robustly they cluster", "Items on the right keep their partners whatever the setting. Items that never have a partner are not counted.", spreadPlot(spread, "item robustness"), "item_spread", ...sweep)
      : nothing("Items, by how robustly they cluster", "No run puts two items together."),
    profiles.length
      ? plot("Expression of the largest cores", "Mean and standard deviation of the members' standardised values, across samples, with mirror images of a dominant pattern turned over. A wide band around a flat line means no shared pattern.", coresPlot(profiles), "core_profiles", ...sweep)
      : nothing("Expression of the largest cores", "This sweep has no core."),
    html("div", { class: "wide" }, plot("Each run", "", table, "runs", ...sweep)),
  ];
}

function coresPlot(rows) {
  const cores = [...Map.groupBy(rows, (row) => row.core).values()];
  const panels = cores.map((own) => ({
    title: `Core ${own[0].core}: ${whole(own[0].size)} items`,
    means: own.map((row) => row.mean),
    sds: own.map((row) => row.sd),
  }));
  return profilesPlot("Profiles of the largest cores", cores[0].map((row) => row.sample), panels);
}

function drawOpenOnes() {
  for (const holder of all(".dataset[open] .scan:empty")) holder.append(scanOf(holder.closest(".dataset").dataset.dataset));
  for (const holder of all(".sweep[open] .plots:empty")) {
    holder.append(...plotsOf(holder.closest(".dataset").dataset.dataset, holder.closest(".sweep").dataset.algorithm));
  }
}

watch(drawOpenOnes);
addEventListener("beforeprint", drawOpenOnes);
document.addEventListener("toggle", drawOpenOnes, true); // as when the browser's own search opens one
