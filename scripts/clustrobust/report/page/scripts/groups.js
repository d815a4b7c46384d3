// For samples and cells: the clusters against each known label and against survival, and the uncertain members.

import { STABLE } from "constants";
import { figure, html, note } from "dom";
import { capital, decimal, probability, whole } from "format";
import { survivalOf } from "pictures";
import { numbers, tableOf } from "tables";

const MOST_GROUPS = 10; // columns in one table, so that it fits a printed page
const MOST_TABLES = 5; // for one label
const NAMES = new Intl.Collator("en", { numeric: true });

export function comparisons(source, clustering) {
  const [agreement, counts] = [clustering.rows("labels"), Map.groupBy(clustering.rows("crosstab"), (row) => row.label)];
  const table = agreement.length > 0 && tableOf("labels", agreement, [
    ["Label", (row) => row.label],
    numbers(`${capital(source.unit)}s that have it`, (row) => row.items, whole),
    numbers("Association", (row) => row.association, decimal),
    numbers("Adjusted Rand index", (row) => row.adjusted_rand, decimal),
    numbers("p", (row) => row.p, probability),
  ]);
  return [
    (table || counts.size > 0) && html("h3", {}, "The clusters against known labels"),
    table && [note("The labels were not used to choose the clusters. Both measures are 0 by chance and 1 at most. The association stays high if the clusters subdivide a label's groups."), table],
    [...counts].map(([name, rows]) => crossTables(source, clustering, name, rows)),
    clustering.rows("logrank").length > 0 && html("div", { class: "pair" }, survivalOf(source, clustering), logRank(source, clustering)),
  ];
}

// A label with many groups is spread over several tables, and its smallest groups may be left out.
function crossTables(source, clustering, name, rows) {
  const byGroup = Map.groupBy(rows, (row) => row.group);
  const size = (group) => byGroup.get(group).reduce((sum, row) => sum + row.items, 0);
  const groups = [...byGroup.keys()].sort((a, b) => size(b) - size(a)).slice(0, MOST_GROUPS * MOST_TABLES).sort(NAMES.compare);
  const column = (group) => {
    const counts = new Map(byGroup.get(group).map((row) => [row.cluster, row.items]));
    const shaded = (cluster) => html("span", { class: "shaded", style: `--level: ${(counts.get(cluster) ?? 0) / clustering.members[cluster].length}` }, whole(counts.get(cluster) ?? 0));
    return [group, shaded, "number group", (cluster) => counts.get(cluster) ?? 0];
  };
  const parts = [...Map.groupBy(groups, (_, at) => Math.floor(at / MOST_GROUPS)).values()];
  const tables = parts.map((part) => tableOf(`label/${name}`, clustering.numbers, [source.clusterColumn(clustering), ...part.map(column)]));
  const cut = byGroup.size > groups.length && ` Only the ${groups.length} largest of its ${whole(byGroup.size)} groups are shown, and crosstab.tsv has all of them.`;
  return figure(`Clusters by ${name}`, tables, `The number of ${source.unit}s. A stronger colour means a larger share of the cluster.`, cut);
}

function logRank(source, clustering) {
  const table = tableOf("survival", clustering.rows("logrank"), [
    source.clusterColumn(clustering, (row) => row.cluster),
    numbers("Samples", (row) => row.samples, whole),
    numbers("Events", (row) => row.events, whole),
    numbers("Expected", (row) => row.expected, decimal),
    numbers("Median", (row) => row.median, (median) => (median === null ? "not reached" : whole(median))),
  ]);
  return figure("Events in each cluster", table, "The expected number of events is that if all clusters had the same risk.");
}

export function uncertainMembers(source, clustering) {
  if (!clustering.numbers.length) return [];
  const confidence = (item) => clustering.confidenceOf(item);
  const isOutlier = (item) => !clustering.clusters[item] && /outlier/.test(clustering.reasonOf(item));
  const items = [...source.ids.keys()].filter((item) => (clustering.clusters[item] ? (confidence(item) ?? 1) < STABLE : isOutlier(item)));
  const heading = html("h3", {}, `Uncertain ${source.unit}s: ${whole(items.length)}`);
  if (!items.length) return [heading, note(`No ${source.unit} is an outlier, or has a confidence below ${STABLE}.`)];
  const table = tableOf("uncertain", items.sort((a, b) => (confidence(a) ?? 1) - (confidence(b) ?? 1)), [
    source.itemColumn(),
    ["Cluster", (item) => (clustering.clusters[item] ? source.clusterLink(clustering, clustering.clusters[item]) : "None: an outlier"), "", (item) => clustering.clusters[item] || null],
    numbers("Confidence", confidence, decimal),
  ]);
  return [heading, note(`These are outliers, or stayed in their cluster in under ${100 * STABLE}% of the resamples. They may lie between clusters.`), table];
}
