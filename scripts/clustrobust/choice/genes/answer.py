"""From scored candidates and a verdict to the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clustrobust.choice.genes.candidates import Candidate, Progress
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import Folds
from clustrobust.choice.genes.level import Level, describe, reasons_for
from clustrobust.choice.genes.modules import modules_of
from clustrobust.choice.genes.picking import candidate_table, pick_levels
from clustrobust.choice.genes.structure import Evidence
from clustrobust.choice.genes.trust import neighbours, resampled_runs
from clustrobust.choice.wishes import Wishes
from clustrobust.runs import Run


@dataclass(frozen=True, eq=False)
class Answer:
    evidence: Evidence
    wishes: Wishes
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
    wishes: Wishes,
    progress: Progress = lambda text: None,
) -> Answer:
    """Only the levels that are picked are clustered again, on the resamples."""
    data = next(iter(clusterers.values())).data
    table = candidate_table(candidates, wishes)
    picked = pick_levels(table, wishes, evidence.verdict)
    table["level"] = pd.Series(list(picked), list(picked.values()), str).reindex(table.index, fill_value="")
    wanted = {level: candidates[position] for level, position in picked.items()}
    resampled = resampled_runs(list(wanted.values()), clusterers, folds, progress)
    levels = {
        level: describe(
            data,
            modules_of(own.run, wishes.min_size, wishes.max_size),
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
    return Answer(evidence, wishes, table.reset_index(drop=True), levels, resamples)
