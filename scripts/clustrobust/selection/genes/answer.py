"""The answer for genes: the tables of genes, modules and eigengenes at each level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.batch import BatchModel
from clustrobust.data.expression import Expression
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.runs import Run
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.genes.candidates import Candidate, Clusterer
from clustrobust.selection.genes.components import component_count
from clustrobust.selection.genes.folds import Folds
from clustrobust.selection.genes.levels import Modules, component_level, consensus_levels, given_modules, single_runs
from clustrobust.selection.genes.modules import Patterns, patterns_of
from clustrobust.selection.genes.stability import Stability
from clustrobust.selection.genes.verdict import Evidence, candidate_table, pick_levels
from clustrobust.selection.resampling import Progress
from clustrobust.selection.verdicts import GIVEN, NO_STRUCTURE, NO_STRUCTURE_REASON, given_columns, grade

HUBS = 5  # genes to name for each module
CONSENSUS, SINGLE_RUN = "consensus", "single run"

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Level:
    """One clustering and its tables. In the tables, modules are numbered from 1."""

    modules: Run  # over the genes that were clustered
    # The row of the candidate that it comes from, but with its own `clusters` and `share`; the `method`, such as
    # CONSENSUS; and that `source` in words. Empty if there are no modules.
    row: Row
    resamples: int  # that stability was measured on
    members: pd.DataFrame  # its index is the gene's position in the input
    clusters: pd.DataFrame
    eigengenes: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Answer:
    evidence: Evidence
    constraints: Constraints
    candidates: pd.DataFrame  # `candidate_table`, and the `level` of those that were picked
    levels: dict[str, Level]  # "chosen" is always there, and has no modules if nothing was picked
    given: GivenClusters | None = None  # the user's modules, if those were graded
    partners: Ints | None = None  # for each of them, the one to merge it with, or -1

    @property
    def verdict(self) -> str:
        """Genes may predict each other a little, and yet form no module that comes back."""
        return self.evidence.verdict if self.row() else NO_STRUCTURE

    @property
    def modules(self) -> dict[str, Run]:
        return {name: level.modules for name, level in self.levels.items()}

    def row(self, level: str = "chosen") -> Row:
        return self.levels[level].row if level in self.levels else {}


def build_answer(
    candidates: Sequence[Candidate],
    clusterers: Mapping[str, Clusterer],
    folds: Folds,
    batches: BatchModel,
    evidence: Evidence,
    constraints: Constraints,
    progress: Progress,
) -> Answer:
    """Make the modules of each level, and their tables. Only the picked candidates are clustered again."""
    data = next(iter(clusterers.values())).data
    table = candidate_table(candidates, constraints)

    def consensus_of(position: int) -> dict[str, tuple[Modules, Row]] | None:
        base, row = candidates[position], table.loc[position].to_dict()
        return _consensus(base, row, candidates, clusterers[base.algorithm], folds, constraints, progress)

    # A consensus has fewer modules than its candidate, so the best one may meet a limit that its single run breaks.
    positions, found = pick_levels(table, constraints.on_candidates, evidence.verdict), None
    if positions and not constraints.take:
        best = positions["chosen"]
        found = consensus_of(best)
        if found is None:
            positions = pick_levels(table, constraints, evidence.verdict)
            found = consensus_of(positions["chosen"]) if positions["chosen"] != best else None

    if found is not None:
        positions = {"chosen": positions["chosen"]} if found else {}
    else:
        picked = {level: candidates[position] for level, position in positions.items()}
        rows = {level: table.loc[position].to_dict() for level, position in positions.items()}
        found = {
            level: (modules.within(constraints), {**rows[level], "method": SINGLE_RUN, "source": picked[level].name})
            for level, modules in single_runs(picked, candidates, clusterers, folds, progress).items()
        }

    table["level"] = pd.Series(list(positions), list(positions.values()), str).reindex(table.index, fill_value="")
    no_modules = Modules(Run.from_clusters("", len(data.rows), []), [NO_STRUCTURE_REASON] * len(data.rows))
    found = found or {"chosen": (no_modules, {})}
    levels = {level: _build_level(data, modules, row, batches) for level, (modules, row) in found.items()}
    return Answer(evidence, constraints, table.reset_index(drop=True), levels)


def graded_answer(
    given: GivenClusters,
    candidates: Sequence[Candidate],
    clusterers: Mapping[str, Clusterer],
    folds: Folds,
    batches: BatchModel,
    evidence: Evidence,
    progress: Progress,
) -> Answer:
    """The user's modules as the only level. The best candidate clusters the resamples."""
    table = candidate_table(candidates, Constraints())
    base = candidates[table.index[0]]
    clusterer = clusterers[base.algorithm]
    labels = [given.labels[row] for row in clusterer.data.rows]
    modules, names, partners, notes = given_modules(labels, base, candidates, clusterer, folds, progress)
    row = {"algorithm": GIVEN, "run": given.name, "method": GIVEN, "source": f"{GIVEN}:{given.name}"}
    level = _build_level(clusterer.data, modules, row, batches)
    grades = list(map(grade, level.clusters["stability"], partners < 0))
    level = replace(level, clusters=level.clusters.assign(grade=grades, **given_columns(names, partners)))
    table = table.assign(level="").reset_index(drop=True)
    return Answer(
        evidence, Constraints(), table, {"chosen": level}, given._replace(notes=[*given.notes, *notes]), partners
    )


def _consensus(
    base: Candidate,
    row: Row,
    candidates: Sequence[Candidate],
    clusterer: Clusterer,
    folds: Folds,
    constraints: Constraints,
    progress: Progress,
) -> dict[str, tuple[Modules, Row]] | None:
    """The levels that are within the user's limits and differ from the chosen one, each with its row.

    Empty if no module comes back although nothing is limited. None if there is no consensus within the limits.
    """
    consensus = consensus_levels(base, candidates, clusterer, folds, progress)
    if consensus and not consensus["chosen"].run.sizes.size and constraints == Constraints():
        return {}
    limited = {level: modules.within(constraints) for level, modules in consensus.items()}
    counts = {level: len(modules.run.sizes) for level, modules in limited.items()}
    allowed = [level for level, count in counts.items() if constraints.min_modules <= count <= constraints.max_modules]
    if "chosen" not in allowed:
        return None
    differs = {"coarser": counts["coarser"] < counts["chosen"], "finer": counts["finer"] > counts["chosen"]}
    row = row | {"method": CONSENSUS, "source": f"the consensus of {base.name}"}
    found = {level: (limited[level], row) for level in allowed if differs.get(level, True)}

    components = component_level(clusterer, folds, progress)
    if components and (components := components.within(constraints)).run.sizes.size:
        run = f"components={component_count(clusterer.data.matrix)}"
        row = {"algorithm": "ica", "run": run, "method": "components", "source": "independent components"}
        found["components"] = components, row
    return found


def _build_level(data: Expression, found: Modules, row: Row, batches: BatchModel) -> Level:
    modules, measures = found.run, found.stability
    patterns = patterns_of(modules, data.matrix)
    numbers = np.arange(len(modules.sizes)) + 1

    def module_means(by_membership: Floats) -> Floats:
        return np.bincount(modules.clusters, by_membership) / modules.sizes

    clusters = {
        "cluster": numbers,
        "size": modules.sizes,
        "stability": measures.stability,
        "grade": [grade(value) for value in measures.stability],
        "setting_stability": found.setting_stability,
        "confidence": module_means(measures.confidence),
        "variance_explained": module_means(patterns.correlations**2),
        "hubs": [", ".join(_hubs(data, modules, patterns, module)) for module in range(len(numbers))],
        "batch_association": batches.association(patterns.eigengenes),
    }
    eigengenes = pd.DataFrame(patterns.eigengenes.T, columns=[f"cluster_{number}" for number in numbers])
    eigengenes.insert(0, "sample", data.samples)
    members = _member_table(data, modules, patterns, measures, found.reasons)
    if row:
        row = row | {"clusters": len(numbers), "share": len(np.unique(modules.items)) / modules.item_count}
    return Level(modules, row, len(found.resampled), members, pd.DataFrame(clusters), eigengenes)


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
