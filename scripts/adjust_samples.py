"""Finds a dataset's conditions and batches, and removes technical effects from its values."""

from dataclasses import asdict
from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.io.conditions import conditions_of
from clustrobust.io.sample_table import read_sample_table
from clustrobust.selection.constraints import require_cells_as_items
from clustrobust.selection.genes.adjustment import adjust_samples
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(
    matrix: Path,
    prepared: Path,
    table: Path | None,
    condition: list[str],
    batch: list[str],
    enabled: bool,
    adjusted: Path,
) -> Metadata:
    record = Status.load(prepared).metadata
    if "cells" in record:
        require_cells_as_items("genes")
    sample_table = read_sample_table(table) if table else None
    conditions = conditions_of(record["sample_names"], record["sample_groups"], sample_table, condition, batch)
    data, adjustment = adjust_samples(Expression.load(matrix), record, conditions, enabled=enabled)
    data.save(adjusted)
    return asdict(adjustment)


serve(main)
