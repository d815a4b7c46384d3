// Each dataset's genes, samples or cells, and their clusterings, which are unpacked when they are first needed.

import { ofLevel, ofSweep } from "clusterings";
import { html } from "dom";
import { capital } from "format";
import { packets, unpack } from "packets";
import { save } from "saving";
import { linkTo } from "state";

class Source {
  constructor(packets) {
    const { key, dataset, title, unit } = packets;
    Object.assign(this, { key, dataset, title, unit, packets, isChoice: key.startsWith("choice/") });
  }

  // Loads `ids`, `symbols` and `lines`, which hold both in lower case for searching.
  named() {
    this.naming ??= unpack(this.packets.names).then(({ ids, symbols }) => {
      const lines = ids.map((id, item) => `${id}\t${symbols[item] ?? ""}`.toLowerCase());
      return Object.assign(this, { ids, symbols, lines });
    });
    return this.naming;
  }

  // Also loads `clusterings`, and the data for the plots.
  opened() {
    this.opening ??= Promise.all([unpack(this.packets.details), this.named()]).then(([{ levels, sweeps, ...details }]) => {
      const clusterings = levels?.map((level) => ofLevel(level, this.unit)) ?? sweeps.flatMap((sweep) => ofSweep(sweep, details.reasons, this.unit));
      return Object.assign(this, details, { clusterings });
    });
    return this.opening;
  }

  // Also loads what only a search or one cluster's view needs: `partners`, `profiles` and all the gene sets.
  complete() {
    this.completing ??= Promise.all([this.isChoice ? unpack(this.packets.further) : {}, this.opened()]).then(([{ sets = {}, ...further }]) => {
      for (const clustering of this.clusterings) clustering.tables.enrichment = sets[clustering.name];
      return Object.assign(this, further);
    });
    return this.completing;
  }

  // A study's datasets have only names to search, and may be many.
  searchable() {
    return this.isChoice ? this.complete() : this.named();
  }

  shortName(item) {
    return this.symbols[item] || this.ids[item];
  }

  nameOf(item) {
    return this.symbols[item] ? `${this.symbols[item]} (${this.ids[item]})` : this.ids[item];
  }

  itemLink(item, text = this.nameOf(item)) {
    return html("a", { href: linkTo({ find: this.ids[item], item: `${this.key}/${this.repeatOf(item)}/${this.ids[item]}`, at: "found" }) }, text);
  }

  // How many earlier items have the same id. Links use this and the id, so that they still work after a new run.
  repeatOf(item) {
    let count = 0;
    for (let at = this.ids.indexOf(this.ids[item]); at < item; at = this.ids.indexOf(this.ids[item], at + 1)) count++;
    return count;
  }

  clusterLink(clustering, cluster) {
    const href = linkTo({ data: this.key, of: clustering.name, cluster, at: "cluster" });
    const [chip, given] = [this.colours && html("i", { class: "chip", style: `background: ${this.colours[cluster - 1]}` }), clustering.givenName(cluster)];
    return html("a", { href }, html("span", { class: "nowrap" }, chip, `${capital(clustering.noun)} ${cluster}`), given && ` (${given})`);
  }

  // Columns for `tableOf`.
  clusterColumn(clustering, clusterOf = (cluster) => cluster) {
    return [capital(clustering.noun), (row) => this.clusterLink(clustering, clusterOf(row)), "", clusterOf];
  }

  itemColumn() {
    return [capital(this.unit), (item) => this.itemLink(item), "", (item) => this.nameOf(item)];
  }

  // Saves the members of the cluster `only`, or else every item.
  save(clustering, only) {
    const rows = (only ? clustering.members[only] : [...this.ids.keys()]).flatMap((item) => {
      const clusters = only ? [only] : clustering.clustersOf(item);
      const cells = (cluster) => [cluster, clustering.signOf(item, cluster), clustering.confidenceOf(item, cluster), clustering.reasonOf(item)];
      return (clusters.length ? clusters : [null]).map((cluster) => [this.ids[item], this.symbols[item], ...cells(cluster)]);
    });
    const header = ["item", "symbol", clustering.noun === "core" ? "core" : "cluster", "sign", clustering.measure, "reason"];
    save([this.dataset, clustering.name, ...(only ? [only] : [])], [header, ...rows]);
  }
}

export const sources = [...packets.children].map(({ dataset }) => new Source(dataset));
export const sourceOf = (key) => sources.find((source) => source.key === key);
