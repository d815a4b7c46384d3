// One clustering of a dataset: a level from `choose`, a sweep's recommended run, or a sweep's cores.
// An `item` is the position of a gene, sample or cell in the input.

import { capital } from "format";
import { rowsOf } from "packets";

// The tables and saved lists say "set aside", which programs may match. On the page, it reads "filtered out".
export const readable = (reason) => reason.replace(/^set aside/, "filtered out");

// `clusters`, `confidence` and `signs` have a value for each item, or a list where it is in several clusters.
class Clustering {
  constructor(fields) {
    Object.assign(this, { signs: [], tables: {} }, fields);
  }

  clustersOf(item) {
    const clusters = this.clusters[item];
    return clusters ? [clusters].flat() : [];
  }

  confidenceOf(item, cluster) {
    return this.#within(this.confidence[item], item, cluster);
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

  rows(table, cluster) {
    return this.tables[table] ? rowsOf(this.tables[table], cluster) : [];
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
export function ofSweep({ algorithm, label, run, cores, clusters, percents }, reasons, unit) {
  const firsts = new Int32Array(cores.length + 1).fill(-1);
  let listed = 0;
  const places = cores.map((core) => {
    if (!core || firsts[core] < 0) firsts[core] = listed++;
    return firsts[core];
  });
  const shared = { algorithm, label, reasons, measure: "robustness", confidence: places.map((at) => (percents[at] < 0 ? null : percents[at] / 100)) };
  const ofCores = { name: `${algorithm}/cores`, title: `${label}: cores`, noun: "core", clusters: cores, otherwise: `no other ${unit} stays with it in every run` };
  const ofRun = clusters && { name: `${algorithm}/run`, title: `${label}: ${run}`, run, noun: "cluster", clusters: places.map((at) => clusters[at]), otherwise: "the algorithm put it in no cluster" };
  return [ofRun, ofCores].filter(Boolean).map((fields) => new Clustering({ ...shared, ...fields }));
}
