// Finding clusters by what describes them: a gene set, a trait, a marker, a known label or the user's own name for one.

import { MOST_SETS, SIGNIFICANT } from "constants";
import { html, note } from "dom";
import { capital, counted, decimal, percent, probability, setName } from "format";
import { tableOf } from "tables";

const withQ = ({ q }) => `q = ${probability(q)}${q < SIGNIFICANT ? "" : ", not significant"}`;

// For each table: what its rows are called, a row's name, how strong it is (lower first) and that in words.
const KINDS = {
  clusters: { kind: "Your cluster", name: (row) => row.label ?? "", order: (row) => row.cluster, words: (row) => row.grade },
  enrichment: { kind: "Gene set", name: setName, order: (row) => row.p, words: (row) => `${counted(row.overlap, "gene")}, ${withQ(row)}` },
  traits: { kind: "Trait", name: (row) => (row.highest ? `${row.trait} (highest in ${row.highest})` : row.trait), order: (row) => row.p, words: (row) => `effect ${decimal(row.effect)}, ${withQ(row)}` },
  markers: { kind: "Marker", name: (row) => (row.symbol ? `${row.symbol} (${row.gene})` : row.gene), order: (row) => -row.effect, words: (row) => `effect ${decimal(row.effect)}` },
  crosstab: {
    kind: "Label",
    name: (row) => `${row.label}: ${row.group}`,
    order: (row) => -row.items,
    words: (row, source, clustering) => `${counted(row.items, source.unit)}, ${percent(row.items / clustering.members[row.cluster].length)} of the cluster`,
  },
};

// HALLMARK_DNA_REPAIR is found by "DNA repair".
const plain = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ");

function termsOf(source, clustering) {
  clustering.terms ??= Object.entries(KINDS).flatMap(([table, about]) => {
    const rows = clustering.rows(table).sort((a, b) => about.order(a) - about.order(b));
    return rows.map((row) => ({ source, clustering, about, row, text: plain(about.name(row)) }));
  });
  return clustering.terms;
}

// Those that contain the text, with those that have it as a whole word first. `sources` must be `complete`.
export function findTerms(sources, text) {
  const wanted = plain(text.trim());
  const found = sources.flatMap((source) => source.clusterings.flatMap((clustering) => termsOf(source, clustering).filter((term) => term.text.includes(wanted))));
  const isWhole = (term) => ` ${term.text.replace(/[():,]/g, " ")} `.includes(` ${wanted} `);
  return [...found.filter(isWhole), ...found.filter((term) => !isWhole(term))];
}

export function markersNamed(source, clustering, names) {
  const wanted = new Set(names.map((name) => name.toLowerCase()));
  return termsOf(source, clustering).filter(({ about, row }) => about === KINDS.markers && [row.gene, row.symbol].some((name) => wanted.has(name.toLowerCase())));
}

export function termsTable(heading, terms) {
  const varies = (field) => terms.some((term) => term[field] !== terms[0][field]);
  const hasLevels = terms.some(({ clustering }) => clustering.name !== "chosen");
  const hasSets = terms.some(({ about }) => about === KINDS.enrichment);
  return [
    html("h3", {}, heading),
    tableOf("terms", terms, [
      ["Name", ({ about, row }) => about.name(row), "words"],
      ["Kind", ({ about }) => about.kind],
      varies("source") && ["Dataset", ({ source }) => source.dataset],
      hasLevels && ["Level", ({ clustering }) => capital(clustering.name)],
      [capital(terms[0].clustering.noun), ({ source, clustering, row }) => source.clusterLink(clustering, row.cluster), "", ({ row }) => row.cluster],
      ["Evidence", ({ source, clustering, about, row }) => about.words(row, source, clustering), "words", ({ about, row }) => about.order(row)],
    ], 100),
    hasSets && note(`The page has each module's significant gene sets, and at least its ${MOST_SETS} best. enrichment.tsv has the others.`),
  ];
}
