// One clustering of a dataset: a level from `choose`, one run of a sweep, or a sweep's cores.
// An `item` is the position of a gene, sample or cell in the input.

import { capital, range } from "format";
import { rowsOf } from "packets";

// The tables and saved lists say "set aside", which programs may match. On the page, it reads "filtered out".
export const readable = (reason) => reason.replace(/^set aside/, "filtered out");

// `clusters`, `confidence` and `signs` have a value for each item, or a list where it is in several clusters.
// `confidence` holds positions in `confidences`.
class Clustering {
  constructor(fields) {
    Object.assign(this, { signs: [], tables: {} }, fields);
  }

  clustersOf(item) {
    const clusters = this.clusters[item];
    return clusters ? [clusters].flat() : [];
  }

  confidenceOf(item, cluster) {
    return this.confidences[this.#within(this.confidence[item], item, cluster)] ?? null;
  }

  signOf(item, cluster) {
    return this.#within(this.signs[item], item, cluster);
  }

  // Empty for an item that is in a cluster.
  reasonOf(item) {
    return this.reasons.texts[this.reasons.codes[item]] || (this.clusters[item] ? "" : this.otherwise);
  }

  // Each cluster's items, under its number.
  get members() {
    if (!this.found) {
      this.found = [];
      const add = (cluster, item) => cluster && (this.found[cluster] ??= []).push(item);
      this.clusters.forEach((entry, item) => {
        if (Array.isArray(entry)) entry.forEach((cluster) => add(cluster, item));
        else add(entry, item);
      });
    }
    return this.found;
  }

  get numbers() {
    return Object.keys(this.members).map(Number);
  }

  // Those of one cluster, or else all.
  rows(table, ...cluster) {
    return this.tables[table] ? rowsOf(this.tables[table], ...cluster) : [];
  }

  // The user's own, after `grade`.
  givenName(cluster) {
    return this.rows("clusters", cluster)[0]?.label;
  }

  #within(value, item, cluster) {
    return (Array.isArray(value) ? value[this.clusters[item].indexOf(cluster)] : value) ?? null;
  }
}

export function ofLevel({ level, source, ...fields }, unit) {
  const title = `${capital(level)} level${source ? ` (${source})` : ""}`;
  return new Clustering({ ...fields, name: level, title, noun: unit === "gene" ? "module" : "cluster", measure: "confidence" });
}

// Only a core's first member is listed with its clusters and robustness. See data.py.
export function ofSweep({ algorithm, label, trivial, run, caution, cores, clusters, percents, means }, reasons, unit) {
  const firsts = new Int32Array(cores.length + 1).fill(-1);
  let listed = 0;
  const places = cores.map((core) => {
    if (!core || firsts[core] < 0) firsts[core] = listed++;
    return firsts[core];
  });
  // With one run, or identical ones, every robustness is 1 and says nothing.
  const confidences = trivial ? [] : range(101).map((percent) => percent / 100);
  const shared = { algorithm, label, trivial, reasons, measure: "robustness", confidences, confidence: places.map((at) => percents[at]) };
  const ofCores = { name: `${algorithm}/cores`, title: `${label}: cores`, noun: "core", clusters: cores, otherwise: `no other ${unit} stays with it in every run`, meanOf: (core) => confidences[percents[firsts[core]]] };
  const ofRun = run && {
    ...{ name: `${algorithm}/run`, title: `${label}: ${run}${caution ? " (has a caution)" : ""}`, run, caution, noun: "cluster" },
    ...{ clusters: places.map((at) => clusters[at]), otherwise: "the algorithm put it in no cluster", meanOf: (cluster) => confidences[means[cluster - 1]] },
  };
  return [ofRun, ofCores].filter(Boolean).map((fields) => new Clustering({ ...shared, ...fields }));
}
