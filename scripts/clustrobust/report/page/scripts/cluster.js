// The detailed view of one cluster.

import { BLANK, MOST_SETS, SIGNIFICANT } from "constants";
import { button, figure, html, note } from "dom";
import { plotFigure } from "drawing";
import { capital, counted, decimal, percent, probability, range, whole } from "format";
import { byCluster, mapOf } from "map";
import { moduleOf } from "pictures";
import { spreadPlot } from "plots";
import { asText, copy } from "saving";
import { numbers, tableOf } from "tables";

const BINS = 10;

const number = (heading, column, format = decimal) => numbers(heading, (row) => row[column], format);
const words = (heading, column) => [heading, (row) => row[column] ?? "", "words"];

const STATISTICS = {
  label: (row) => ["Your name for it", row.label],
  merge_with: (row) => ["Consider merging it with", row.merge_with],
  stability: (row) => ["Stability under resampling", `${decimal(row.stability)} (${row.grade})`],
  setting_stability: (row) => ["Stability over neighbouring settings", decimal(row.setting_stability)],
  confidence: (row) => ["Mean confidence", decimal(row.confidence)],
  variance_explained: (row) => ["Variance explained by its eigengene", percent(row.variance_explained)],
  batch_association: (row) => ["Association with the batch", decimal(row.batch_association)],
  consensus: (row) => ["Mean consensus of its pairs", decimal(row.consensus)],
  separation: (row) => ["Separation", `${decimal(row.separation)} standard deviations from cluster ${row.closest}`],
};
// Each table's heading, its caption and its columns.
const TABLES = {
  enrichment: ["Enrichment", `The significant gene sets, and at least the ${MOST_SETS} with the lowest p-values. q is the p-value corrected for multiple testing, and q < ${SIGNIFICANT} is significant.`, [
    words("Set", "set"), words("Description", "description"), number("Overlap", "overlap", whole), number("Set size", "set_size", whole),
    number("Fold enrichment", "fold"), number("p", "p", probability), number("q", "q", probability),
  ]],
  traits: ["Traits", "The association between the module's eigengene and each trait of the samples. A curve is a peak or a cycle, where a straight line does not fit.", [
    words("Trait", "trait"), words("Test", "test"), words("Highest in", "highest"), number("Effect", "effect"), number("p", "p", probability), number("q", "q", probability),
  ]],
  preservation: ["Preservation in the other datasets", "The mean correlation of the module's genes in each other dataset, compared with that of random genes.", [
    words("Dataset", "dataset"), number("Genes", "genes", whole), number("Correlation", "correlation"), number("Random", "random"), number("q", "q", probability),
  ]],
  markers: ["Markers", "The effect is the difference in mean log expression between the cluster and the rest, in standard deviations.", [
    words("Gene", "gene"), words("Symbol", "symbol"), number("Effect", "effect"), number("Difference", "difference"),
    number("Expressed inside", "share_inside", percent), number("Expressed outside", "share_outside", percent),
  ]],
  crosstab: ["Known labels", "These labels were not used to choose the clusters.", [words("Label", "label"), words("Group", "group"), number("Members", "items", whole)]],
};

export function clusterView(source, clustering, cluster) {
  const confidence = (item) => clustering.confidenceOf(item, cluster);
  const members = clustering.members[cluster].toSorted((a, b) => confidence(b) - confidence(a));
  const [row = {}] = clustering.rows("clusters", cluster);
  const statistics = Object.keys(STATISTICS).filter((name) => (row[name] ?? "") !== "").map((name) => STATISTICS[name](row));
  const copier = (what, names) => button(`Copy the ${what}`, (event) => copy(asText(names.map((name) => [name])), event.target));
  const symbols = [...new Set(members.map((item) => source.symbols[item]).filter(Boolean))];
  return [
    html("h3", {}, `${capital(clustering.noun)} ${cluster}: ${counted(members.length, source.unit)}`),
    note(`${source.dataset}. ${clustering.title}.`, clustering.caution && ` Caution: ${clustering.caution}.`),
    html("p", { class: "actions" },
      button("Save its list", () => source.save(clustering, cluster)),
      copier("ids", members.map((item) => source.ids[item])),
      symbols.length > 0 && copier("symbols", symbols),
      [cluster - 1, cluster + 1].filter((other) => clustering.members[other]).map((other) => source.clusterLink(clustering, other)),
    ),
    html("dl", { class: "definitions" }, statistics.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])),
    html("div", { class: "pair" },
      source.profiles && moduleOf(source, clustering, cluster),
      source.map && mapOf(source, byCluster(source, clustering, cluster)),
      spreadOf(source, clustering, cluster, members.map(confidence)),
      membersOf(source, clustering, cluster, members),
    ),
    Object.entries(TABLES).map(([name, about]) => detailTable(name, clustering.rows(name, cluster), ...about)),
  ];
}

function spreadOf({ dataset, unit }, { measure, noun }, cluster, values) {
  const bins = range(BINS).map((at) => ({ robustness_from: at / BINS, robustness_to: (at + 1) / BINS, items: 0 }));
  for (const value of values) if (value !== null) bins[Math.min(BINS - 1, Math.floor(value * BINS))].items++;
  const meaning = measure === "confidence" ? `Confidence is how often a ${unit} stays in the ${noun} when the data are resampled.` : `A ${unit}'s robustness is how consistently it clusters with the same ${unit}s when the setting changes.`;
  return bins.some((bin) => bin.items) && plotFigure(`Its members, by ${measure}`, [dataset, `${noun} ${cluster}`], spreadPlot(bins, measure, unit), meaning);
}

function membersOf(source, clustering, cluster, members) {
  const columns = [
    source.itemColumn(),
    clustering.signs.length && numbers("Sign", (item) => clustering.signOf(item, cluster), (sign) => (sign < 0 ? "−" : "+")),
    !clustering.trivial && numbers(capital(clustering.measure), (item) => clustering.confidenceOf(item, cluster), decimal),
  ];
  const signs = clustering.signs.length > 0 && "The sign is − for a gene that falls when the eigengene rises.";
  return figure("Its members", tableOf("members", members, columns), signs);
}

// A column that is blank throughout is left out.
function detailTable(name, rows, heading, caption, columns) {
  const filled = columns.filter(([, content]) => rows.some((row) => !["", BLANK].includes(content(row))));
  return rows.length > 0 && figure(heading, tableOf(name, rows, filled), caption);
}
