"""Writes the generated dataset of well-separated clusters."""

from pathlib import Path

from clustrobust.data.synthetic import generate
from clustrobust.files import write_tsv
from clustrobust.study.worker import serve


def main(seed: int, table: Path) -> None:
    items, samples, matrix, _ = generate(seed)
    write_tsv(table, ["item", *samples], ([item, *row] for item, row in zip(items, matrix.tolist(), strict=True)))


serve(main)
