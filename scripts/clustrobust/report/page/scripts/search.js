// The search box, and what is known of the item that it finds.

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
  return links.length ? joined(links) : html("span", { class: "muted" }, `None: ${clustering.reasonOf(item)}`);
}

function inAnswer(source, item) {
  const confidence = (own) => own.clustersOf(item).map((cluster) => decimal(own.confidenceOf(item, cluster))).join(", ");
  const width = source.partners.length / source.ids.length;
  const partners = source.partners.slice(item * width, (item + 1) * width).filter((other) => other >= 0);
  const how = source.unit === "gene" ? "in its module, by correlation" : "in its cluster, by distance";
  return [
    tableOf(source.clusterings, [
      ["Level", (own) => capital(own.name)],
      [capital(source.clusterings[0].noun), (own) => placeIn(source, own, item)],
      ["Confidence", confidence, "number"],
    ]),
    partners.length > 0 && html("p", {}, `Closest partners ${how}: `, joined(partners.map((other) => source.itemLink(other)))),
  ];
}

function inStudy(source, item) {
  const sweeps = [...Map.groupBy(source.clusterings, (own) => own.algorithm).values()];
  const setAside = source.reasons.texts[source.reasons.codes[item]];
  if (setAside) return html("p", {}, `It is in no cluster, as it was ${setAside}.`);
  const partners = commonestPartners(source, item);
  return [
    tableOf(sweeps, [
      ["Algorithm", ([own]) => own.label],
      ["Suggested run", ([own]) => own.run ?? "none"],
      ["Its cluster there", ([own]) => own.run && placeIn(source, own, item)],
      ["Its core", (both) => (both.at(-1).clusters[item] ? placeIn(source, both.at(-1), item) : "none")],
      ["Its robustness", ([own]) => decimal(own.confidenceOf(item)), "number"],
    ]),
    partners.length > 0 && html("p", {}, "Closest partners, which share most of these clusters and cores: ", joined(partners.map((other) => source.itemLink(other)))),
    note("A core is a group that stays together in every run. An item's robustness is 1 if its partners never change."),
  ];
}

function commonestPartners(source, item) {
  const [shared, partners] = [new Uint16Array(source.ids.length), []];
  for (const own of source.clusterings) {
    for (const cluster of own.clustersOf(item)) {
      own.clusters.forEach((theirs, other) => {
        const isPartner = other !== item && (theirs === cluster || (Array.isArray(theirs) && theirs.includes(cluster)));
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
    !isExact && note(`Nothing is called “${text}”. This is the first name that contains it.`),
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
