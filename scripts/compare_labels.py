"""Compares clusters of samples or cells with known labels and sequencing depth."""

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
    annotation_file: Path | None,
    levels: Path,
    labels: list[str],
    batch: list[str],
    compared: Path,
    folder: Path,
) -> Metadata:
    record, clusters = Status.load(prepared).metadata, dict(np.load(levels))
    if annotation_file:  # single cells, whose annotations have a file
        annotations, items = Annotations.load(annotation_file), Expression.load(matrix).items
    else:
        annotations, items = Annotations(record["sample_groups"], record["depths"]), record["sample_names"]
    gathered = gather_labels(items, annotations.traits, [*record["sample_groups"], *labels], batch)
    Annotations({label.name: label.cells for label in gathered if label.is_named}, annotations.depths).save(compared)
    comparisons = {level: compare(clusters[level], gathered, annotations) for level in clusters}
    agreements = {level: comparison.agreement for level, comparison in comparisons.items() if comparison.summary}
    crosstabs = {level: comparison.crosstab for level, comparison in comparisons.items() if len(comparison.crosstab)}
    write_by_level(folder, "labels.tsv", agreements)
    write_by_level(folder, "crosstab.tsv", crosstabs)
    chosen = comparisons["chosen"]
    return {"lines": chosen.lines(), "public_lines": public_lines(chosen, clusters["chosen"], gathered, annotations)}


serve(main)
