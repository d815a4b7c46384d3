// Draws a dataset's and a sweep's plots when they are first opened, and opens whatever a link points into.

function plot(title, caption, drawing, ...numbers) {
  return html("figure", {}, html("h4", {}, title), drawing, html("figcaption", {}, `${caption} `, numbersButton(...numbers)));
}

const nothing = (title, reason) => html("div", {}, html("h4", {}, title), html("p", { class: "muted" }, reason));

function scanOf(dataset) {
  const rows = rowsOf("thresholds", dataset);
  if (!rows.length) return nothing("Threshold scan", "No scan was recorded for this dataset.");
  const caption = "Groups that the spectral scan finds in the correlation graph at each threshold. Only paraclique uses the threshold.";
  return plot("Threshold scan", caption, scanPlot(rows, rowsOf("graphs", dataset)[0]), "thresholds", dataset);
}

function runsTable(runs, suggested) {
  return tableOf(runs, [
    ["Run", (row) => (row.run === suggested ? html("b", {}, `${row.run} (suggested)`) : row.run), "nowrap"],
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
  const runs = rowsOf("runs", ...sweep);
  const agreement = rowsOf("agreement", ...sweep);
  const sizes = rowsOf("cluster_sizes", ...sweep);
  const spread = rowsOf("item_spread", ...sweep);
  const profiles = rowsOf("core_profiles", ...sweep);
  const table = html("div", { class: "scroll" }, runsTable(runs, rowsOf("recommendations", ...sweep)[0]?.run));
  return [
    agreement.some((row) => row.jaccard !== null)
      ? plot("Agreement between runs", "Of the pairs of items that either run puts together, the share that both do (Jaccard). A dark block is a range of settings that agree.", agreementPlot(runs, agreement), "agreement", ...sweep)
      : nothing("Agreement between runs", runs.length > 1 ? "No run puts two items together." : "There is only one run."),
    sizes.length
      ? plot("Cluster sizes by setting", "How many clusters of each size (rows, in items) each run has.", sizesPlot(runs, sizes), "cluster_sizes", ...sweep)
      : nothing("Cluster sizes by setting", "No run has a cluster."),
    spread.some((row) => row.items)
      ? plot("Items, by how robustly they cluster", "Items on the right keep their partners whatever the setting. Items that never have a partner are not counted.", spreadPlot(spread), "item_spread", ...sweep)
      : nothing("Items, by how robustly they cluster", "No run puts two items together."),
    profiles.length
      ? plot("Expression of the largest cores", "Mean and standard deviation of the members' standardised values, across samples, with mirror images of a dominant pattern turned over. A wide band around a flat line means no shared pattern.", profilesPlot(profiles), "core_profiles", ...sweep)
      : nothing("Expression of the largest cores", "This sweep has no core."),
    fill(plot("Each run", "", table, "runs", ...sweep), { class: "wide" }, []),
  ];
}

function drawWhenOpen(details, holder, draw) {
  const update = () => details.open && !holder.firstChild && holder.append(...draw());
  details.addEventListener("toggle", update);
  update();
}

for (const holder of document.querySelectorAll(".scan")) {
  const details = holder.closest(".dataset");
  drawWhenOpen(details, holder, () => [scanOf(details.dataset.dataset)]);
}
for (const holder of document.querySelectorAll(".plots")) {
  const details = holder.closest(".sweep");
  drawWhenOpen(details, holder, () => plotsOf(holder.closest(".dataset").dataset.dataset, details.dataset.algorithm));
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(link.hash);
});
reveal(location.hash);
