"""Divides a dataset's samples into cross-validation folds."""

from dataclasses import asdict
from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.selection.genes.adjustment import load_adjustment
from clustrobust.selection.genes.folds import plan_folds
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, adjusted: Path, seed: int) -> Metadata:
    return asdict(plan_folds(Expression.load(matrix), load_adjustment(adjusted).conditions, seed))


serve(main)
