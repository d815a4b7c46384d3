"""Makes the baseline's copy of a dataset."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.data.shuffle import shuffle_within_rows
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import serve


def main(matrix: Path, prepared: Path, seed: int, shuffled: Path) -> Facts:
    shuffle_within_rows(Expression.load(matrix), seed).save(shuffled)
    return Status.load(prepared).facts


serve(main)
