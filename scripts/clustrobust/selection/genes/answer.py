"""The answer for genes: the tables of genes, modules and eigengenes at each picked level, and their files.

A *level* is one of the clusterings that are reported: the chosen one, a coarser one and a finer one.
"""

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
from clustrobust.selection.constraints import MIN_MODULE_SIZE, Constraints
from clustrobust.selection.genes.candidates import Candidate, Clusterer
from clustrobust.selection.genes.folds import Folds
from clustrobust.selection.genes.modules import Patterns, members_of, modules_of, patterns_of, standardised
from clustrobust.selection.genes.stability import Rerun, Stability, module_stability, neighbouring_runs, resampled_runs
from clustrobust.selection.genes.verdict import Evidence, candidate_table, pick_levels
from clustrobust.selection.resampling import Progress
from clustrobust.selection.stored import write_by_level, write_empty
from clustrobust.selection.verdicts import NO_STRUCTURE_REASON, grade
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import LEVELS

HUBS = 5  # genes to name for each module


@dataclass(frozen=True, eq=False)
class Level:
    """One clustering and its tables. In the tables, modules are numbered from 1."""

    modules: Run  # over the genes that were clustered
    members: pd.DataFrame  # its index is the gene's position in the input
    clusters: pd.DataFrame
    eigengenes: pd.DataFrame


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


def build_answer(
    candidates: Sequence[Candidate],
    clusterers: Mapping[str, Clusterer],
    folds: Folds,
    evidence: Evidence,
    constraints: Constraints,
    progress: Progress,
) -> Answer:
    """Pick the levels and make their tables. Only the picked candidates are clustered again on the resamples."""
    data = next(iter(clusterers.values())).data
    table = candidate_table(candidates, constraints)
    positions = pick_levels(table, constraints, evidence.verdict)
    table["level"] = pd.Series(list(positions), list(positions.values()), str).reindex(table.index, fill_value="")
    table = table.reset_index(drop=True)
    if not positions:
        no_modules = Run.from_clusters("", len(data.rows), [])
        empty = _build_level(data, no_modules, [NO_STRUCTURE_REASON] * len(data.rows), [], [])
        return Answer(evidence, constraints, table, {"chosen": empty}, 0)

    picked = {level: candidates[position] for level, position in positions.items()}
    reruns = resampled_runs(list(picked.values()), clusterers, folds, progress)
    levels = {
        level: _build_level(
            data,
            modules_of(candidate.run, constraints.min_size, constraints.max_size),
            _unassigned_reasons(candidate.run),
            reruns.get(candidate.name, []),
            neighbouring_runs(candidate, candidates),
        )
        for level, candidate in picked.items()
    }
    return Answer(evidence, constraints, table, levels, len(reruns.get(picked["chosen"].name, [])))


def write_answer(folder: Path, answer: Answer, data: Expression, folds: Folds) -> None:
    """Write the tables and gene lists."""
    for table in ("members", "clusters", "eigengenes"):
        write_by_level(folder, f"{table}.tsv", {name: getattr(level, table) for name, level in answer.levels.items()})
    for level, subfolder in LEVELS.items():
        path = write_empty(folder / subfolder / "modules.gmt")
        if row := answer.row(level):
            modules = [data.rows[genes] for genes in members_of(answer.levels[level].modules)]
            write_gmt(path, modules, data, row["candidate"])
    write_background(folder / "background.txt", data)
    write_frame(folder / "candidates.tsv", answer.candidates)
    write_tsv(folder / "folds.tsv", ["sample", "fold"], zip_longest(data.samples, (fold + 1 for fold in folds.folds)))


def module_profiles(modules: Run, data: Expression) -> list[pd.DataFrame]:
    """Each module's standardised genes x samples, from the most to the least correlated with its eigengene."""
    names = [data.symbols[item] or data.items[item] for item in data.rows]
    frame = pd.DataFrame(standardised(data.matrix), names, data.samples)
    order = np.lexsort((-patterns_of(modules, data.matrix).correlations, modules.clusters))
    return [frame.iloc[rows] for rows in np.split(modules.items[order], np.cumsum(modules.sizes))[:-1]]


def _build_level(
    data: Expression, modules: Run, reasons: Sequence[str], resampled: Sequence[Rerun], neighbours: Sequence[Rerun]
) -> Level:
    """`reasons` is as from `_unassigned_reasons`."""
    patterns, measures = patterns_of(modules, data.matrix), module_stability(modules, resampled)
    numbers = np.arange(len(modules.sizes)) + 1

    def module_means(by_membership: Floats) -> Floats:
        return np.bincount(modules.clusters, by_membership) / modules.sizes

    clusters = {
        "cluster": numbers,
        "size": modules.sizes,
        "stability": measures.stability,
        "grade": [grade(value) for value in measures.stability],
        "setting_stability": module_stability(modules, neighbours).stability,
        "confidence": module_means(measures.confidence),
        "variance_explained": module_means(patterns.correlations**2),
        "hubs": [", ".join(_hubs(data, modules, patterns, module)) for module in range(len(numbers))],
    }
    eigengenes = pd.DataFrame(patterns.eigengenes.T, columns=[f"cluster_{number}" for number in numbers])
    eigengenes.insert(0, "sample", data.samples)
    members = _member_table(data, modules, patterns, measures, reasons)
    return Level(modules, members, pd.DataFrame(clusters), eigengenes)


def _unassigned_reasons(run: Run) -> list[str]:
    """For each gene that was clustered, the reason to give if it ends up in no module."""
    reasons = np.full(run.item_count, "the algorithm put it in no cluster", object)
    reasons[run.items] = f"its cluster has fewer than {MIN_MODULE_SIZE} genes"
    reasons[modules_of(run).items] = "its module is outside the limits on size"
    return reasons.tolist()


def _member_table(
    data: Expression, modules: Run, patterns: Patterns, measures: Stability, reasons: Sequence[str]
) -> pd.DataFrame:
    """Every gene, in the input's order. A gene in several modules has a row for each, the best correlated first."""
    columns = {
        "cluster": pd.array(modules.clusters + 1, "Int64"),
        "sign": pd.array(patterns.signs, "Int64"),
        "confidence": measures.confidence,
        "partners": measures.partners,
        "correlation": patterns.correlations,
    }
    order = np.lexsort((-np.abs(patterns.correlations), modules.items))
    memberships = pd.DataFrame(columns, index=data.rows[modules.items]).iloc[order]
    all_reasons = data.filter_reasons()
    all_reasons[data.rows] = reasons
    all_reasons[memberships.index] = ""
    table = pd.DataFrame({"item": data.items, "symbol": data.symbols}).join(memberships)
    return table.assign(reason=all_reasons[table.index], row=table.index + 1)


def _hubs(data: Expression, modules: Run, patterns: Patterns, module: int) -> list[str]:
    """The genes that follow the eigengene most closely, by symbol where they have one."""
    memberships = np.flatnonzero(modules.clusters == module)
    order = np.argsort(-np.abs(patterns.correlations[memberships]), kind="stable")
    closest: Ints = data.rows[modules.items[memberships[order]]]
    return list(dict.fromkeys(data.symbols[item] or data.items[item] for item in closest))[:HUBS]
