// One clustering: its list of clusters, how a pasted list is spread over them, and the cluster that is open.

import { clusterView } from "cluster";
import { readable } from "clusterings";
import { DISSOLVED, SIGNIFICANT, STABLE } from "constants";
import { button, byId, html, note, picker, show, tableOf } from "dom";
import { capital, counted, decimal, percent, probability, whole } from "format";
import { matchList } from "matching";
import { colourChoices, colouredMap } from "pictures";
import { sourceOf, sources } from "sources";
import { change, watchKeys } from "state";

const MOST_CLUSTERS = 500;
const MOST_NAMED = 12;
const list = byId("list");

// A link from another report may name a clustering that is not here. Its cluster number is then ignored.
async function explored(view) {
  const source = await (sourceOf(view.get("data")) ?? sources[0]).opened();
  const clustering = source.clusterings.find(({ name }) => name === view.get("of")) ?? source.clusterings[0];
  const isLost = [["data", source.key], ["of", clustering?.name]].some(([key, found]) => view.has(key) && view.get(key) !== found);
  return { source, clustering, isLost };
}

// `draw` gives the content of the element, and is called again when one of the keys changes.
function keep(id, keys, draw) {
  watchKeys(["data", "of", ...keys], async (view, isLatest) => {
    const found = await explored(view);
    if (!isLatest()) return;
    const focused = document.activeElement.id;
    show(byId(id), found.clustering && draw(found, view));
    if (focused) byId(focused)?.focus({ preventScroll: true });
  });
}

function pickers({ source, clustering }, view) {
  const pickData = (data) => change({ data, of: "", cluster: "", colour: "" });
  const pickClustering = (name) => change({ data: source.key, of: name, cluster: "" });
  return [
    sources.length > 1 && picker("pick-data", "Dataset", sources.map(({ key, title }) => [key, title]), source.key, pickData),
    source.clusterings.length > 1 && picker("pick-clustering", "Clustering", source.clusterings.map(({ name, title }) => [name, title]), clustering.name, pickClustering),
    source.map && picker("pick-colour", "Colour by", colourChoices(source), view.get("colour"), (colour) => change({ colour })),
    clustering.numbers.length > 0 && button(`Save these ${clustering.noun}s`, () => source.save(clustering)),
  ];
}

function overview({ source, clustering, isLost }, view) {
  const { numbers, noun } = clustering;
  const cut = numbers.length > MOST_CLUSTERS && note(`Only the first ${MOST_CLUSTERS} of ${counted(numbers.length, noun)} are listed. The search and the saved file include all of them.`);
  const grades = clustering.tables.clusters && note(`Stability, from 0 to 1, is how well a ${noun} reappears when the data are resampled. It counts as stable from ${STABLE}, as dissolved below ${DISSOLVED}, and as doubtful in between.`);
  const table = numbers.length ? [tableOf(numbers.slice(0, MOST_CLUSTERS), columnsOf(source, clustering), "tall"), grades, cut] : html("p", {}, `There are no ${noun}s.`);
  return [
    isLost && html("p", { class: "notice" }, "The link points to a dataset or clustering that is not in this report, so the first one is shown."),
    source.map ? html("div", { class: "pair" }, colouredMap(source, clustering, view.get("colour")), html("div", {}, table)) : table,
  ];
}

function columnsOf(source, clustering) {
  const first = (table) => (cluster) => clustering.rows(table, cluster)[0];
  const [summary, bestSet] = [first("clusters"), first("enrichment")];
  const mean = (cluster) => {
    const known = clustering.members[cluster].map((item) => clustering.confidenceOf(item, cluster)).filter((value) => value !== null);
    return known.length ? known.reduce((sum, value) => sum + value) / known.length : null;
  };
  const stability = ({ stability, grade }) => `${decimal(stability)} ${grade}`;
  const significant = (row) => row?.q < SIGNIFICANT && `${row.description || row.set} (q = ${probability(row.q)})`;
  const has = (table) => clustering.tables[table]?.groups.length > 0;
  return [
    [capital(clustering.noun), (cluster) => source.clusterLink(clustering, cluster)],
    ["Size", (cluster) => whole(clustering.members[cluster].length), "number"],
    has("clusters") ? ["Stability", (cluster) => stability(summary(cluster)), "nowrap"] : ["Mean robustness", (cluster) => decimal(mean(cluster)), "number"],
    source.profiles && ["Hub genes", (cluster) => summary(cluster).hubs, "words"],
    has("enrichment") && ["Most enriched set", (cluster) => significant(bestSet(cluster)), "words"],
    has("markers") && ["Markers", (cluster) => clustering.rows("markers", cluster).slice(0, 3).map((row) => row.symbol || row.gene).join(", "), "words"],
    !has("clusters") && ["First members", (cluster) => some(clustering.members[cluster], (item) => source.symbols[item] || source.ids[item], 4), "words"],
  ].filter(Boolean);
}

const some = (listed, name, most) => listed.slice(0, most).map(name).join(", ") + (listed.length > most ? ` and ${whole(listed.length - most)} more` : "");

function spread({ source, clustering }, view) {
  const text = view.get("list") ?? "";
  if (list.value !== text) list.value = text;
  const { names, items, unknown } = text.trim() ? matchList(source, text) : { names: [] };
  if (!names.length) return [];
  const places = items.flatMap((item) => (clustering.clusters[item] ? clustering.clustersOf(item) : [readable(clustering.reasonOf(item))]).map((place) => ({ item, place })));
  const groups = [...Map.groupBy(places, ({ place }) => place)].sort(([, a], [, b]) => b.length - a.length);
  const isCluster = (place) => typeof place === "number";
  return [
    html("h3", {}, `Your list: ${whole(names.length - unknown.length)} of ${counted(names.length, "name")} found, matching ${counted(items.length, source.unit)}`),
    unknown.length > 0 && note(`Not in ${source.dataset}: ${some(unknown, String, MOST_NAMED)}.`),
    items.length > 0 && tableOf(groups.slice(0, MOST_CLUSTERS), [
      [capital(clustering.noun), ([place]) => (isCluster(place) ? source.clusterLink(clustering, place) : `None: ${place}`)],
      ["From the list", ([, entries]) => whole(entries.length), "number"],
      [`Share of the ${clustering.noun}`, ([place, entries]) => isCluster(place) && percent(entries.length / clustering.members[place].length), "number"],
      ["Names", ([, entries]) => some(entries, ({ item }) => source.symbols[item] || source.ids[item], MOST_NAMED), "words"],
    ], "tall"),
    html("h3", {}, `All ${clustering.noun}s`),
  ];
}

function cluster({ source, clustering, isLost }, view) {
  const number = Number(view.get("cluster"));
  if (!number || isLost) return [];
  return clustering.members[number] ? clusterView(source, clustering, number) : html("p", { class: "notice" }, `There is no ${clustering.noun} ${number}.`);
}

if (sources.length) {
  keep("pickers", ["colour"], pickers);
  keep("overview", ["colour"], overview);
  keep("spread", ["list"], spread);
  keep("cluster", ["cluster"], cluster);
}
list.addEventListener("input", () => change({ list: list.value }, { typing: true }));
