"""Picks a dataset's modules, and writes their tables."""

from pathlib import Path
from typing import Any

from clustrobust.choice.genes.stored import load_scores, save_levels
from clustrobust.choice.genes.structure import Evidence
from clustrobust.choice.genes.wording import explanation, headline
from clustrobust.choice.genes.writing import write_answer
from clustrobust.choice.wishes import Wishes
from clustrobust.data.expression import Expression
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import progress, serve


def main(
    matrix: Path,
    planned: Path,
    weighed: Path,
    scored: Path,
    algorithms: list[str],
    wishes: dict[str, Any],
    threads: int,
    plugin_folder: Path,
    modules: Path,
    folder: Path,
) -> Facts:
    scores = load_scores(matrix, planned, scored, algorithms, threads, plugin_folder)
    evidence = Evidence(**Status.load(weighed).facts)
    picked = scores.answer(evidence, Wishes(**wishes), progress)
    save_levels(modules, picked.levels)
    write_answer(folder, picked, Expression.load(matrix), scores.folds)
    return {
        "row": {"clusters": 0, **picked.row(), "verdict": evidence.verdict, "shuffled": evidence.shuffled},
        "headline": headline(picked),
        "lines": list(explanation(picked, scores.folds)),
        "unscored": scores.unscored,
        "notes": scores.notes,
    }


serve(main)
