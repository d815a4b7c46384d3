// One clustering: its list of clusters, how a pasted list is spread over them, and the cluster that is open.

import { clusterView } from "cluster";
import { readable } from "clusterings";
import { DISSOLVED, SIGNIFICANT, STABLE } from "constants";
import { button, byId, html, note, picker, redraw } from "dom";
import { capital, counted, decimal, markerName, percent, probability, setName, some, whole } from "format";
import { comparisons, uncertainMembers } from "groups";
import { matchList } from "matching";
import { colourChoices, colouredMap } from "pictures";
import { sourceOf, sources } from "sources";
import { change, watchKeys } from "state";
import { numbers, tableOf } from "tables";
import { markersNamed, termsTable } from "terms";

const MOST_CLUSTERS = 500;
const MOST_NAMED = 12;
const list = byId("list");

// A link from another report may name a clustering that is not here. Its cluster number is then ignored.
async function explored(view) {
  const source = await (sourceOf(view.get("data")) ?? sources[0]).opened();
  const clustering = source.clusterings.find(({ name }) => name === view.get("of")) ?? source.clusterings.find(({ run, caution }) => run && !caution) ?? source.clusterings[0];
  const isLost = [["data", source.key], ["of", clustering?.name]].some(([key, found]) => view.has(key) && view.get(key) !== found);
  return { source, clustering, isLost };
}

// `draw` gives the content of the element, and is called again when one of the keys changes.
function keep(id, keys, draw) {
  watchKeys(["data", "of", ...keys], async (view, isLatest) => {
    const found = await explored(view);
    const content = found.clustering && (await draw(found, view));
    if (isLatest()) redraw(byId(id), content);
  });
}

function pickers({ source, clustering }, view) {
  const pickData = (data) => change({ data, of: "", cluster: "", colour: "", at: "clusters" });
  const pickClustering = (name) => change({ data: source.key, of: name, cluster: "", at: "clusters" });
  return [
    sources.length > 1 && picker("pick-data", "Dataset", sources.map(({ key, title }) => [key, title]), source.key, pickData),
    source.clusterings.length > 1 && picker("pick-clustering", "Clustering", source.clusterings.map(({ name, title }) => [name, title]), clustering.name, pickClustering),
    source.map && picker("pick-colour", "Colour by", colourChoices(source), view.get("colour"), (colour) => change({ colour, at: "clusters" })),
    clustering.numbers.length > 0 && button(`Save these ${clustering.noun}s`, () => source.save(clustering)),
  ];
}

function overview({ source, clustering, isLost }, view) {
  const { noun } = clustering;
  const grades = clustering.tables.clusters && note(`Stability, from 0 to 1, is how well a ${noun} reappears when the data are resampled. It counts as stable from ${STABLE}, as dissolved below ${DISSOLVED}, and as doubtful in between.`);
  const trivial = clustering.trivial && note(`${clustering.label} has ${clustering.trivial}, so robustness was not measured, and a core says nothing about stability.`);
  const table = clustering.numbers.length ? [tableOf("clusters", clustering.numbers, columnsOf(source, clustering), MOST_CLUSTERS), grades, trivial] : html("p", {}, `There are no ${noun}s.`);
  return [
    isLost && html("p", { class: "notice" }, "The link points to a dataset or clustering that is not in this report, so another is shown."),
    clustering.caution && html("p", { class: "notice" }, `No run of ${clustering.label} is recommended. This one agrees most with the others. Caution: ${clustering.caution}.`),
    source.map ? html("div", { class: "pair" }, colouredMap(source, clustering, view.get("colour")), html("div", {}, table)) : table,
  ];
}

function columnsOf(source, clustering) {
  const summary = (cluster) => clustering.rows("clusters", cluster)[0];
  const best = (table) => (cluster) => clustering.rows(table, cluster).filter((row) => row.q < SIGNIFICANT).sort((a, b) => a.p - b.p)[0];
  const significant = (heading, table, name) => [heading, (cluster) => [best(table)(cluster)].map((row) => row && `${name(row)} (q = ${probability(row.q)})`), "words", (cluster) => best(table)(cluster)?.q];
  const preserved = (cluster) => clustering.rows("preservation", cluster).filter((row) => row.q < SIGNIFICANT).map((row) => row.dataset);
  const has = (table) => clustering.tables[table]?.groups.length > 0;
  return [
    source.clusterColumn(clustering),
    numbers("Size", (cluster) => clustering.members[cluster].length, whole),
    has("clusters") && ["Stability", (cluster) => `${decimal(summary(cluster).stability)} ${summary(cluster).grade}`, "nowrap", (cluster) => summary(cluster).stability],
    clustering.meanOf && !clustering.trivial && numbers("Mean robustness", clustering.meanOf, decimal),
    clustering.rows("clusters").some((row) => row.merge_with) && ["Merge with", (cluster) => summary(cluster).merge_with, "words"],
    source.eigengenes && ["Hub genes", (cluster) => summary(cluster).hubs, "words"],
    has("best_set") && significant("Most enriched set", "best_set", setName),
    has("traits") && significant("Most associated trait", "traits", (row) => row.trait),
    has("preservation") && ["Preserved in", (cluster) => some(preserved(cluster), String, 3) || "none", "words"],
    has("markers") && ["Markers", (cluster) => clustering.rows("markers", cluster).slice(0, 3).map(markerName).join(", "), "words"],
    !has("clusters") && ["First members", (cluster) => some(clustering.members[cluster], (item) => source.shortName(item), 4), "words"],
  ];
}

function spread({ source, clustering }, view) {
  const text = view.get("list") ?? "";
  if (list.value !== text) list.value = text;
  const { names, items, unknown } = text.trim() ? matchList(source, text) : { names: [] };
  if (!names.length) return [];
  const places = items.flatMap((item) => (clustering.clusters[item] ? clustering.clustersOf(item) : [readable(clustering.reasonOf(item))]).map((place) => ({ item, place })));
  const groups = [...Map.groupBy(places, ({ place }) => place)].sort(([, a], [, b]) => b.length - a.length);
  const isCluster = (place) => typeof place === "number";
  const markers = markersNamed(source, clustering, unknown);
  const asMarkers = new Set(markers.flatMap(({ row }) => [row.gene.toLowerCase(), row.symbol.toLowerCase()]));
  const absent = unknown.filter((name) => !asMarkers.has(name.toLowerCase()));
  const share = ([place, entries]) => (isCluster(place) ? entries.length / clustering.members[place].length : null);
  const matching = [(items.length > 0 || !markers.length) && counted(items.length, source.unit), markers.length > 0 && counted(unknown.length - absent.length, "marker")];
  return [
    html("h3", {}, `Your list: ${whole(names.length - absent.length)} of ${counted(names.length, "name")} found, matching ${matching.filter(Boolean).join(" and ")}`),
    absent.length > 0 && note(`Not in ${source.dataset}${source.colours ? ", or not a marker" : ""}: ${some(absent, String, MOST_NAMED)}.`),
    items.length > 0 && tableOf("list", groups, [
      [capital(clustering.noun), ([place]) => (isCluster(place) ? source.clusterLink(clustering, place) : `None: ${place}`)],
      numbers("From the list", ([, entries]) => entries.length, whole),
      numbers(`Share of the ${clustering.noun}`, share, percent),
      ["Names", ([, entries]) => some(entries, ({ item }) => source.shortName(item), MOST_NAMED), "words"],
    ], MOST_CLUSTERS),
    markers.length > 0 && termsTable("Markers in your list", markers),
    html("h3", {}, `All ${clustering.noun}s`),
  ];
}

async function cluster({ source, clustering, isLost }, view) {
  const number = Number(view.get("cluster"));
  if (!number || isLost) return [];
  await source.complete();
  return clustering.members[number] ? clusterView(source, clustering, number) : html("p", { class: "notice" }, `There is no ${clustering.noun} ${number}.`);
}

if (sources.length) {
  keep("pickers", ["colour"], pickers);
  keep("overview", ["colour"], overview);
  keep("spread", ["list"], spread);
  keep("cluster", ["cluster"], cluster);
  keep("compared", [], ({ source, clustering }) => source.colours && comparisons(source, clustering));
  keep("uncertain", [], ({ source, clustering }) => source.colours && uncertainMembers(source, clustering));
}
list.addEventListener("input", () => change({ list: list.value, at: "explore" }, { typed: "list" }));
