"""Tests whether a dataset's modules are preserved in the study's other datasets."""

from collections.abc import Iterator
from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.selection.genes.preservation import preservation_output
from clustrobust.selection.genes.steps import load_levels
from clustrobust.store.layout import Layout, key
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, progress, serve


def main(matrix: Path, modules: Path, results: Path, others: list[str], seed: int, folder: Path) -> Metadata:
    layout = Layout(results)

    def usable() -> Iterator[tuple[str, Expression]]:
        for name in others:
            if Status.load(layout.status("prepare", key(name))).ok:
                progress(f"comparing with {name}")
                yield name, Expression.load(layout.expression(name))

    output = preservation_output(load_levels(modules), Expression.load(matrix), usable(), seed)
    return output.write("compare_modules", folder)


serve(main)
