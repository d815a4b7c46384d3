"""Compares clusters of samples or cells with what the user knows of them."""

from pathlib import Path

import numpy as np

from clustrobust.data.expression import Expression
from clustrobust.io.sample_table import Annotations, gather_labels
from clustrobust.selection.compare_labels import compare, public_lines
from clustrobust.selection.stored import write_by_level
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(
    matrix: Path,
    prepared: Path,
    known: Path | None,
    levels: Path,
    labels: list[str],
    batch: list[str],
    compared: Path,
    folder: Path,
) -> Metadata:
    record, clusters = Status.load(prepared).metadata, dict(np.load(levels))
    given = Annotations.load(known) if known else Annotations(record["sample_groups"], record["depths"])
    items = Expression.load(matrix).items if known else record["sample_names"]
    gathered = gather_labels(items, given.traits, [*record["sample_groups"], *labels], batch)
    Annotations({label.name: label.cells for label in gathered if label.is_named}, given.depths).save(compared)
    found = {level: compare(clusters[level], gathered, given) for level in clusters}
    write_by_level(folder, "labels.tsv", {level: own.agreement for level, own in found.items() if own.sentence})
    write_by_level(folder, "crosstab.tsv", {level: own.crosstab for level, own in found.items() if len(own.crosstab)})
    public = public_lines(found["chosen"], clusters["chosen"], gathered, given)
    return {"lines": found["chosen"].lines(), "public_lines": public}


serve(main)
