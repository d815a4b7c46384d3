"""From scored candidates to the answer: each level's tables of genes, modules and eigengenes, and their files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.files import write_tsv
from clustrobust.metrics.gene_lists import write_background, write_gmt
from clustrobust.runs import Run
from clustrobust.selection.constraints import LEAST_SIZE, Constraints
from clustrobust.selection.genes.candidates import Candidate, Clusterer, Progress
from clustrobust.selection.genes.folds import Folds
from clustrobust.selection.genes.modules import Patterns, members_of, modules_of, patterns_of, standardised
from clustrobust.selection.genes.stability import Rerun, Stability, module_stability, neighbours, resampled_runs
from clustrobust.selection.genes.verdict import Evidence, candidate_table, pick_levels
from clustrobust.selection.stored import emptied, write_by_level
from clustrobust.selection.verdicts import grade
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import LEVELS

HUBS = 5


# One clustering of the answer, as tables of its genes, modules and eigengenes.


@dataclass(frozen=True, eq=False)
class Level:
    """In the tables, clusters count from 1."""

    modules: Run  # over the usable rows
    members: pd.DataFrame  # its index is the gene's position among all items
    clusters: pd.DataFrame
    eigengenes: pd.DataFrame


def describe(
    data: Expression, modules: Run, reasons: Sequence[str], resampled: Sequence[Rerun], neighbours: Sequence[Rerun]
) -> Level:
    """`reasons` says for each usable row why it would be in no module."""
    patterns, trust = patterns_of(modules, data.matrix), module_stability(modules, resampled)
    numbers = np.arange(len(modules.sizes)) + 1

    def mean_of(by_entry: Floats) -> Floats:
        return np.bincount(modules.clusters, by_entry) / modules.sizes

    clusters = {
        "cluster": numbers,
        "size": modules.sizes,
        "stability": trust.stability,
        "grade": [grade(value) for value in trust.stability],
        "setting_stability": module_stability(modules, neighbours).stability,
        "confidence": mean_of(trust.confidence),
        "variance_explained": mean_of(patterns.correlations**2),
        "hubs": [", ".join(_hubs(data, modules, patterns, module)) for module in range(len(numbers))],
    }
    eigengenes = pd.DataFrame(patterns.eigengenes.T, columns=[f"cluster_{number}" for number in numbers])
    eigengenes.insert(0, "sample", data.samples)
    return Level(modules, _members(data, modules, patterns, trust, reasons), pd.DataFrame(clusters), eigengenes)


def reasons_for(run: Run) -> list[str]:
    reasons = np.full(run.item_count, "the algorithm put it in no cluster", object)
    reasons[run.items] = f"its cluster has fewer than {LEAST_SIZE} genes"
    reasons[modules_of(run).items] = "its module is outside the limits on size"
    return reasons.tolist()


def module_profiles(modules: Run, data: Expression) -> list[pd.DataFrame]:
    """Each module's standardised genes x samples, from the most to the least correlated with its eigengene."""
    names = [data.symbols[item] or data.items[item] for item in data.rows]
    frame = pd.DataFrame(standardised(data.matrix), names, data.samples)
    order = np.lexsort((-patterns_of(modules, data.matrix).correlations, modules.clusters))
    return [frame.iloc[rows] for rows in np.split(modules.items[order], np.cumsum(modules.sizes))[:-1]]


def _members(
    data: Expression, modules: Run, patterns: Patterns, trust: Stability, reasons: Sequence[str]
) -> pd.DataFrame:
    """Every item, in the file's order. A gene in several modules has a row for each, the closest first."""
    columns = {
        "cluster": pd.array(modules.clusters + 1, "Int64"),
        "sign": pd.array(patterns.signs, "Int64"),
        "confidence": trust.confidence,
        "partners": trust.partners,
        "correlation": patterns.correlations,
    }
    order = np.lexsort((-np.abs(patterns.correlations), modules.items))
    entries = pd.DataFrame(columns, index=data.rows[modules.items]).iloc[order]
    why = data.filter_reasons()
    why[data.rows] = reasons
    why[entries.index] = ""
    table = pd.DataFrame({"item": data.items, "symbol": data.symbols}).join(entries)
    return table.assign(reason=why[table.index], row=table.index + 1)


def _hubs(data: Expression, modules: Run, patterns: Patterns, module: int) -> list[str]:
    """The genes that follow the eigengene most closely, by symbol where they have one."""
    entries = np.flatnonzero(modules.clusters == module)
    closest: Ints = data.rows[
        modules.items[entries[np.argsort(-np.abs(patterns.correlations[entries]), kind="stable")]]
    ]
    return list(dict.fromkeys(data.symbols[item] or data.items[item] for item in closest))[:HUBS]


# From scored candidates and a verdict to the answer.


@dataclass(frozen=True, eq=False)
class Answer:
    evidence: Evidence
    constraints: Constraints
    candidates: pd.DataFrame  # `candidate_table`, and the `level` of those that were picked
    levels: dict[str, Level]  # "chosen" is always there, and has no modules if nothing was picked
    resamples: int

    def row(self, level: str = "chosen") -> dict[str, Any]:
        """That level's row among the candidates; empty if it has none."""
        rows = self.candidates[self.candidates["level"] == level].to_dict("records")
        return {str(column): value for row in rows for column, value in row.items()}


def answer(
    candidates: Sequence[Candidate],
    clusterers: Mapping[str, Clusterer],
    folds: Folds,
    evidence: Evidence,
    constraints: Constraints,
    progress: Progress = lambda text: None,
) -> Answer:
    """Only the levels that are picked are clustered again, on the resamples."""
    data = next(iter(clusterers.values())).data
    table = candidate_table(candidates, constraints)
    picked = pick_levels(table, constraints, evidence.verdict)
    table["level"] = pd.Series(list(picked), list(picked.values()), str).reindex(table.index, fill_value="")
    wanted = {level: candidates[position] for level, position in picked.items()}
    resampled = resampled_runs(list(wanted.values()), clusterers, folds, progress)
    levels = {
        level: describe(
            data,
            modules_of(own.run, constraints.min_size, constraints.max_size),
            reasons_for(own.run),
            resampled.get(own.name, []),
            neighbours(own, candidates),
        )
        for level, own in wanted.items()
    }
    if not levels:
        nothing = Run.from_clusters("", len(data.rows), [])
        levels["chosen"] = describe(data, nothing, ["the data show no structure"] * len(data.rows), [], [])
    resamples = len(resampled.get(wanted["chosen"].name, [])) if wanted else 0
    return Answer(evidence, constraints, table.reset_index(drop=True), levels, resamples)


# Writing an answer's tables and gene lists.


def write_answer(folder: Path, answer: Answer, data: Expression, folds: Folds) -> None:
    for name in ("members", "clusters", "eigengenes"):
        write_by_level(folder, f"{name}.tsv", {level: getattr(own, name) for level, own in answer.levels.items()})
    for level, within in LEVELS.items():
        path = emptied(folder / within / "modules.gmt")
        if row := answer.row(level):
            modules = [data.rows[genes] for genes in members_of(answer.levels[level].modules)]
            write_gmt(path, modules, data, row["candidate"])
    write_background(folder / "background.txt", data)
    write_frame(folder / "candidates.tsv", answer.candidates)
    write_tsv(folder / "folds.tsv", ["sample", "fold"], zip_longest(data.samples, (fold + 1 for fold in folds.folds)))
