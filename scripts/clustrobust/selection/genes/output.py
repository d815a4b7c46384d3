"""The result files of gene modules: the answer's tables, its network for Cytoscape, and its lists of genes."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.missing import unit_rows
from clustrobust.metrics.gene_lists import write_background, write_gmt
from clustrobust.runs import Run
from clustrobust.selection.genes.answer import Answer
from clustrobust.selection.genes.levels import draw_resamples
from clustrobust.selection.genes.modules import members_of, patterns_of
from clustrobust.selection.genes.steps import Scores
from clustrobust.selection.genes.summary import explanation, headline
from clustrobust.selection.stored import Output
from clustrobust.store.layout import GENE_LEVELS
from clustrobust.store.status import Metadata

EDGES_OF_GENE = 10  # all pairs would be millions of edges, which Cytoscape cannot lay out
BLOCK = 1024  # genes whose correlations are held at once


def answer_output(answer: Answer, scores: Scores, data: Expression) -> Output:
    levels, folds, conditions = answer.levels, scores.folds, scores.adjustment.conditions
    tables = {
        name: {level: getattr(found, name) for level, found in levels.items()}
        for name in ("members", "clusters", "eigengenes")
    }
    tables["edges"] = {level: edge_table(found.modules, data) for level, found in levels.items()}
    tables["candidates"] = {"chosen": answer.candidates}
    numbers = zip_longest(data.samples, (fold + 1 for fold in folds.folds))
    tables["folds"] = {"chosen": pd.DataFrame(numbers, columns=["sample", "fold"])}
    metadata = {
        "row": {"clusters": 0, **answer.row(), "verdict": answer.verdict, "shuffled": answer.evidence.shuffled},
        "levels": {level: found.row for level, found in levels.items() if found.row},
        "resamples": levels["chosen"].resamples,
        "resamples_for_consensus": len(draw_resamples(folds, next(iter(scores.clusterers.values())))[0]),
        "folds": len(set(folds.folds)),
        "conditions": conditions.source if len(set(conditions.of_samples)) > 1 else "",
        "algorithms": [*scores.scored, *(name for name, _, _ in scores.unscored)],
        "constraints": answer.constraints.given,
        "headline": headline(answer),
        "lines": list(explanation(answer, folds, scores.adjustment)),
        "unscored": scores.unscored,
        "notes": scores.notes,
    }
    return Output(tables, metadata)


def write_gene_lists(folder: Path, modules: Mapping[str, Run], picked: Metadata, data: Expression) -> None:
    """`modules` are by level, and `picked` is the metadata of `answer_output`."""
    for level, row in picked["levels"].items():
        members = [data.rows[genes] for genes in members_of(modules[level])]
        write_gmt(folder / GENE_LEVELS[level] / "modules.gmt", members, data, row["source"])
    write_background(folder / "background.txt", data)


def edge_table(modules: Run, data: Expression) -> pd.DataFrame:
    """Links each gene to those of its module that it correlates with most. The weight is their Pearson correlation."""
    signs, names = patterns_of(modules, data.matrix).signs, pd.Series(data.items).iloc[data.rows]
    # Cytoscape would take two probes with one id for one node, and so join their modules.
    ids = names.mask(names.duplicated(keep=False), names + [f" (row {row + 1})" for row in data.rows]).to_numpy()
    parts: list[tuple[str, str, float, int]] = []
    for module, genes in enumerate(members_of(modules)):
        profiles = unit_rows(data.matrix[genes]) * signs[modules.clusters == module, None]
        pairs = np.unique(np.sort(np.vstack(list(_closest_pairs(profiles))), axis=1), axis=0)
        source, target = genes[pairs.T]
        weights = _correlations(data.matrix[source], data.matrix[target])
        parts += zip(ids[source], ids[target], weights, [module + 1] * len(pairs), strict=True)
    table = pd.DataFrame(parts, columns=["source", "target", "weight", "cluster"])
    return table.dropna(subset="weight", ignore_index=True)


def _closest_pairs(profiles: Floats) -> Iterator[Ints]:
    count = min(EDGES_OF_GENE, len(profiles) - 1)
    for block in np.split(np.arange(len(profiles)), range(BLOCK, len(profiles), BLOCK)):
        distances = -profiles[block] @ profiles.T
        distances[np.arange(len(block)), block] = np.inf
        yield np.column_stack([block.repeat(count), np.argpartition(distances, count - 1)[:, :count].ravel()])


def _correlations(first: Floats, second: Floats) -> Floats:
    """Of each row with the same row of the other matrix, over the samples that both have."""
    is_missing = np.isnan(first) | np.isnan(second)
    first, second = (np.ma.array(rows, mask=is_missing).anom(axis=1) for rows in (first, second))
    products = (first * second).sum(axis=1) / np.ma.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    return products.filled(np.nan).clip(-1, 1)
