"""Makes the baseline's copy of a dataset."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.data.synthetic import shuffle_within_rows
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, prepared: Path, seed: int, shuffled: Path) -> Metadata:
    shuffle_within_rows(Expression.load(matrix), seed).save(shuffled)
    return Status.load(prepared).metadata


serve(main)
