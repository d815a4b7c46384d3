// The search box, and the details of the gene, sample or cell that it finds.

import { readable } from "clusterings";
import { button, byId, html, note, show } from "dom";
import { capital, counted, decimal, whole } from "format";
import { search } from "matching";
import { save } from "saving";
import { sources } from "sources";
import { change, watchKeys } from "state";
import { tableOf } from "tables";
import { findTerms, termsTable } from "terms";

const MOST_MATCHES = 30;
const MOST_PARTNERS = 12;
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
  const tie = source.tied.includes(item) && `${partners.length ? "The next" : `Its closest partners ${how}`} are tied, so none of them is named.`;
  const labels = (source.labels ?? []).filter(({ texts, codes }) => texts?.[codes[item]]).map(({ name, texts, codes }) => `${name}: ${texts[codes[item]]}`);
  return [
    labels.length > 0 && note(labels.join("; ")),
    tableOf("levels", source.clusterings, [
      ["Level", (level) => capital(level.name)],
      [capital(source.clusterings[0].noun), (level) => placeIn(source, level, item)],
      ["Confidence", confidence, "number"],
    ]),
    html("p", {}, partners.length > 0 && [`Closest partners ${how}: `, joined(partners.map((other) => source.itemLink(other))), ". "], tie),
  ];
}

function inStudy(source, item) {
  const sweeps = [...Map.groupBy(source.clusterings, (clustering) => clustering.algorithm).values()]; // each [run, cores] or [cores]
  const filterReason = source.reasons.texts[source.reasons.codes[item]];
  if (filterReason) return html("p", {}, `This ${source.unit} is in no cluster, because it was ${readable(filterReason)}.`);
  const none = (text) => html("span", { class: "muted" }, text);
  const core = (cores) => (cores.trivial ? none(cores.trivial) : cores.clusters[item] ? placeIn(source, cores, item) : "none");
  const robustness = (first) => (first.trivial ? none("not measured") : first.confidenceOf(item) === null ? none("never clustered") : decimal(first.confidenceOf(item)));
  return [
    tableOf("algorithms-of-item", sweeps, [
      ["Algorithm", ([first]) => first.label],
      ["Run", ([first]) => [first.run ?? "none", first.caution && html("small", { class: "muted" }, ` Not recommended: ${first.caution}.`)], "words"],
      ["Its cluster there", ([first]) => (first.run ? placeIn(source, first, item) : "none")],
      ["Its core", (sweep) => core(sweep.at(-1))],
      ["Its robustness", ([first]) => robustness(first), "number", ([first]) => first.confidenceOf(item)],
    ]),
    partnersInStudy(source, sweeps.map(([first]) => first), item),
    note(`The run is the recommended one or, if every run has a caution, the one that agrees most with the others. A core is a group that stays together in every run. A ${source.unit}'s robustness is 1 if it always clusters with the same ${source.unit}s.`),
  ];
}

// Partners that share equally many clusters are named all together or not at all.
function partnersInStudy(source, runs, item) {
  const shared = new Map();
  for (const run of runs) {
    for (const other of new Set(run.clustersOf(item).flatMap((cluster) => run.members[cluster]))) {
      if (other !== item) shared.set(other, (shared.get(other) ?? 0) + 1);
    }
  }
  const ties = [...Map.groupBy(shared.keys(), (other) => shared.get(other))].sort(([a], [b]) => b - a);
  let named = 0;
  const fitting = ties.filter(([, others]) => (named += others.length) <= MOST_PARTNERS);
  const saveAll = () => save([source.dataset, source.ids[item], "partners"], [["item", "symbol", "shared"], ...ties.flatMap(([count, others]) => others.map((other) => [source.ids[other], source.symbols[other], count]))]);
  const line = ([count, others], isNamed) => html("li", {}, `In ${count} of ${counted(runs.length, "algorithm")}: `, isNamed ? joined(others.map((other) => source.itemLink(other))) : `${counted(others.length, source.unit)}, tied`);
  return ties.length > 0 && [
    html("p", {}, "Its closest partners share most of these clusters with it."),
    html("ul", { class: "partners" }, fitting.map((tie) => line(tie, true)), ties[fitting.length] && line(ties[fitting.length], false)),
    button("Save all its partners", saveAll),
  ];
}

const keyOf = ({ source, item }) => `${source.key}/${source.repeatOf(item)}/${source.ids[item]}`;
const titleOf = ({ source, item }) => source.nameOf(item) + (sources.length > 1 ? `, in ${source.title}` : "");

async function found(text, picked) {
  await Promise.all(sources.map((source) => source.searchable()));
  const { matches, count, isExact } = search(sources, text, MOST_MATCHES);
  const terms = picked ? [] : findTerms(sources.filter((source) => source.isChoice), text);
  const described = terms.length > 0 && termsTable(`${capital(terms[0].clustering.noun)}s that “${text.trim()}” describes`, terms);
  if (!count) return described || html("p", {}, `Nothing on this page has a name that contains “${text}”.`, sources.some((source) => source.colours) && " Of the genes, it has only each cluster's markers.");
  const link = (match) => html("li", {}, match.source.itemLink(match.item, titleOf(match)));
  const list = (heading, listed, total) => listed.length > 0 && [note(total > listed.length ? `${listed.length} of ${whole(total)} ${heading}:` : `${capital(heading)}:`), html("ul", { class: "matches" }, listed.map(link))];
  if (described && !isExact) return [described, list("ids and symbols that contain it", matches, count)];
  const shown = matches.find((match) => keyOf(match) === picked) ?? matches[0];
  const { source, item } = shown;
  await source.complete();
  return [
    !isExact && note(`No id or symbol is exactly “${text}”. This is the first name that contains it.`),
    html("h3", {}, titleOf(shown)),
    source.partners ? inAnswer(source, item) : inStudy(source, item),
    list("other matches", matches.filter((match) => match !== shown), count - 1),
    described,
  ];
}

watchKeys(["find", "item"], async (view, isLatest) => {
  const text = view.get("find") ?? "";
  if (box.value !== text) box.value = text;
  const content = text.trim() && (await found(text, view.get("item")));
  if (isLatest()) show(byId("found"), content);
});

box.addEventListener("input", () => change({ find: box.value, item: "", at: "explore" }, { typed: "find" }));
box.addEventListener("focus", () => sources.forEach((source) => source.searchable()));
