// The search box, and the details of the gene, sample or cell that it finds.

import { readable } from "clusterings";
import { byId, html, note, show, tableOf } from "dom";
import { capital, decimal, whole } from "format";
import { search } from "matching";
import { sources } from "sources";
import { change, watchKeys } from "state";

const MOST_MATCHES = 30;
const MOST_PARTNERS = 8;
const box = byId("find");

const joined = (links) => links.flatMap((link, at) => (at ? [", ", link] : [link]));

function placeIn(source, clustering, item) {
  const links = clustering.clustersOf(item).map((cluster) => source.clusterLink(clustering, cluster));
  return links.length ? joined(links) : html("span", { class: "muted" }, `None: ${readable(clustering.reasonOf(item))}`);
}

function inAnswer(source, item) {
  const confidence = (level) => level.clustersOf(item).map((cluster) => decimal(level.confidenceOf(item, cluster))).join(", ");
  const width = source.partners.length / source.ids.length;
  const partners = source.partners.slice(item * width, (item + 1) * width).filter((other) => other >= 0);
  const how = source.unit === "gene" ? "in its module, by correlation" : "in its cluster, by distance";
  return [
    tableOf(source.clusterings, [
      ["Level", (level) => capital(level.name)],
      [capital(source.clusterings[0].noun), (level) => placeIn(source, level, item)],
      ["Confidence", confidence, "number"],
    ]),
    partners.length > 0 && html("p", {}, `Closest partners ${how}: `, joined(partners.map((other) => source.itemLink(other)))),
  ];
}

function inStudy(source, item) {
  const sweeps = [...Map.groupBy(source.clusterings, (clustering) => clustering.algorithm).values()]; // each [run, cores] or [cores]
  const filterReason = source.reasons.texts[source.reasons.codes[item]];
  if (filterReason) return html("p", {}, `This ${source.unit} is in no cluster, because it was ${readable(filterReason)}.`);
  const partners = commonestPartners(source, item);
  return [
    tableOf(sweeps, [
      ["Algorithm", ([first]) => first.label],
      ["Recommended run", ([first]) => first.run ?? "none"],
      ["Its cluster there", ([first]) => first.run && placeIn(source, first, item)],
      ["Its core", (sweep) => (sweep.at(-1).clusters[item] ? placeIn(source, sweep.at(-1), item) : "none")],
      ["Its robustness", ([first]) => decimal(first.confidenceOf(item)), "number"],
    ]),
    partners.length > 0 && html("p", {}, "Closest partners, which share most of these clusters and cores: ", joined(partners.map((other) => source.itemLink(other)))),
    note(`A core is a group that stays together in every run. A ${source.unit}'s robustness is 1 if it always clusters with the same ${source.unit}s.`),
  ];
}

function commonestPartners(source, item) {
  const [shared, partners] = [new Uint16Array(source.ids.length), []];
  for (const clustering of source.clusterings) {
    for (const cluster of clustering.clustersOf(item)) {
      clustering.clusters.forEach((entry, other) => {
        const isPartner = other !== item && (entry === cluster || (Array.isArray(entry) && entry.includes(cluster)));
        if (isPartner && shared[other]++ === 0) partners.push(other);
      });
    }
  }
  return partners.sort((a, b) => shared[b] - shared[a]).slice(0, MOST_PARTNERS);
}

const keyOf = ({ source, item }) => `${source.key}/${source.repeatOf(item)}/${source.ids[item]}`;
const titleOf = ({ source, item }) => source.nameOf(item) + (sources.length > 1 ? `, in ${source.title}` : "");

async function found(text, picked) {
  const { matches, count, isExact } = search(await Promise.all(sources.map((source) => source.named())), text, MOST_MATCHES);
  if (!count) return html("p", {}, `No id or symbol contains “${text}”.`);
  const shown = matches.find((match) => keyOf(match) === picked) ?? matches[0];
  const { source, item } = shown;
  await source.opened();
  const others = matches.filter((match) => match !== shown).map((match) => html("li", {}, match.source.itemLink(match.item, titleOf(match))));
  return [
    !isExact && note(`No id or symbol is exactly “${text}”. This is the first name that contains it.`),
    html("h3", {}, titleOf(shown)),
    source.partners ? inAnswer(source, item) : inStudy(source, item),
    others.length > 0 && [note(count > matches.length ? `${others.length} of ${whole(count - 1)} other matches:` : "Other matches:"), html("ul", { class: "matches" }, others)],
  ];
}

watchKeys(["find", "item"], async (view, isLatest) => {
  const text = view.get("find") ?? "";
  if (box.value !== text) box.value = text;
  const content = text.trim() && (await found(text, view.get("item")));
  if (isLatest()) show(byId("found"), content);
});

box.addEventListener("input", () => change({ find: box.value, item: "" }, { typing: true }));
box.addEventListener("focus", () => sources.forEach((source) => source.named()));
