// One way of clustering a dataset's items: a level of the answer, a sweep's suggested run, or its cores.

import { capital } from "format";
import { rowsOf } from "packets";

// `clusters`, `confidence` and `signs` have a value for each item, or a list where it is in several clusters.
class Clustering {
  constructor(fields) {
    Object.assign(this, { signs: [], tables: {} }, fields);
  }

  clustersOf(item) {
    const own = this.clusters[item];
    return own ? [own].flat() : [];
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
      this.clusters.forEach((own, item) => (own.length ? own.forEach((cluster) => add(cluster, item)) : add(own, item)));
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

export function ofLevel({ level, candidate, ...fields }, unit) {
  const title = `${capital(level)} level${candidate ? ` (${candidate})` : ""}`;
  return new Clustering({ ...fields, name: level, title, noun: unit === "gene" ? "module" : "cluster", measure: "confidence" });
}

// Only a core's first member is listed with its clusters and robustness. See study_source.py.
export function ofSweep({ algorithm, label, run, cores, clusters, percents }, reasons) {
  const firsts = new Int32Array(cores.length + 1).fill(-1);
  let listed = 0;
  const places = cores.map((core) => (core && firsts[core] >= 0 ? firsts[core] : (firsts[core] = listed++)));
  const shared = { algorithm, label, reasons, measure: "robustness", confidence: places.map((at) => (percents[at] < 0 ? null : percents[at] / 100)) };
  const ofCores = { name: `${algorithm}/cores`, title: `${label}: cores`, noun: "core", clusters: cores, otherwise: "no other item stays with it in every run" };
  const ofRun = clusters && { name: `${algorithm}/run`, title: `${label}: ${run}`, run, noun: "cluster", clusters: places.map((at) => clusters[at]), otherwise: "the algorithm put it in no cluster" };
  return [ofRun, ofCores].filter(Boolean).map((fields) => new Clustering({ ...shared, ...fields }));
}
