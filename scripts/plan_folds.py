"""Divides a dataset's samples into folds."""

from dataclasses import asdict
from pathlib import Path

from clustrobust.choice.genes.folds import plan_folds
from clustrobust.choice.items import refuse_cells
from clustrobust.data.sample_table import conditions_of, read_sample_table
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import serve


def main(prepared: Path, table: Path | None, condition: list[str], seed: int) -> Facts:
    facts = Status.load(prepared).facts
    if "cells" in facts:
        refuse_cells("genes")
    described = read_sample_table(table) if table else None
    conditions, source = conditions_of(facts["sample_names"], facts["sample_groups"], described, condition)
    return asdict(plan_folds(conditions, seed, source))


serve(main)
