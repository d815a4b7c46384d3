"""Writes the generated dataset of well-separated clusters."""

from typing import Any

from clustrobust.files import write_tsv
from clustrobust.scorecard.separated import generate
from clustrobust.study.worker import Work, serve


def write_dataset(work: Work) -> dict[str, Any]:
    items, samples, matrix, _ = generate(work.params["seed"])
    rows = ([item, *row] for item, row in zip(items, matrix.tolist(), strict=True))
    write_tsv(work.path("file"), ["item", *samples], rows)
    return {}


serve(write_dataset)
