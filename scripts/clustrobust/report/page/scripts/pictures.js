// The plots of the modules and clusters from `choose`.

import { HEAT_MAP_KEY } from "constants";
import { figure } from "dom";
import { counted, thinned, whole } from "format";
import { blues, diverging, heatMap } from "heat";
import { byCluster, byLabel, byMeasure, mapOf } from "map";
import { profilesPlot } from "plots";

export function eigengenesOf({ profiles }, clustering) {
  const rows = profiles.eigengenes[clustering.name];
  const drawing = heatMap("Each module's eigengene", rows.map((_, at) => `${at + 1}`), profiles.samples, rows, diverging);
  return figure("The modules across the samples", drawing, `Each row is a module's eigengene, the expression pattern that its genes share. ${HEAT_MAP_KEY}${thinned(profiles.step, "sample")}`);
}

export function moduleOf(source, clustering, module) {
  const { profiles } = source;
  const [genes, size] = [profiles.drawn[clustering.name][module - 1], clustering.members[module].length];
  const names = genes.map((item) => source.symbols[item] || source.ids[item]);
  const heat = heatMap(`Genes of module ${module}`, names, profiles.samples, genes.map((item) => profiles.genes[item]), (value) => diverging(value / profiles.scale));
  const which = genes.length < size ? `Only the ${genes.length} of its ${whole(size)} genes that follow the eigengene most closely are drawn.` : `All ${counted(size, "gene")} are drawn.`;
  const eigengene = profilesPlot(`Eigengene of module ${module}`, profiles.samples, [{ means: profiles.eigengenes[clustering.name][module - 1] }]);
  return [
    figure("Its genes", heat, `${which} ${HEAT_MAP_KEY}${thinned(profiles.step, "sample")}`),
    figure("Its eigengene", eigengene, `The pattern that its genes share, in standard deviations.${thinned(profiles.step, "sample")}`),
  ];
}

export function consensusOf({ consensus: { names, percents, step } }, clustering) {
  const drawing = heatMap("Consensus matrix", names, names, percents, (percent) => blues(percent / 100));
  const explanation = clustering.numbers.length ? "Stable clusters appear as dark squares." : "No candidate was accepted, so this shows the best one.";
  return figure("Consensus", drawing, `How often two samples were in the same cluster when the data were resampled, from never in white to always in dark blue. ${explanation}${thinned(step, "sample")}`);
}

// Each as [name, text].
export const colourChoices = (source) => [["cluster", "cluster"], ["confidence", "confidence"], ...source.labels.map(({ name }) => [`label/${name}`, name])];

export function colouredMap(source, clustering, colour) {
  const label = source.labels.find(({ name }) => `label/${name}` === colour);
  if (label) return mapOf(source, byLabel(label));
  if (colour !== "confidence") return mapOf(source, byCluster(clustering));
  return mapOf(source, byMeasure("Confidence", clustering.confidence.map((share) => (share === null ? null : 100 * share)), ["0", "1"]));
}
