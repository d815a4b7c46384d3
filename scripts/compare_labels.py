"""Compares clusters of samples or cells with known labels and sequencing depth."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.annotations import Annotated
from clustrobust.io.sample_table import Annotations
from clustrobust.selection.compare_labels import compare, public_lines
from clustrobust.selection.stored import write_by_level
from clustrobust.study.worker import Metadata, serve


def main(prepared: Path, levels: Path, annotations: dict[str, Any], compared: Path, folder: Path) -> Metadata:
    annotated, clusters = Annotated.load(prepared, annotations), dict(np.load(levels))
    gathered, in_file = annotated.labels(), annotated.in_file
    Annotations({label.name: label.cells for label in gathered if label.is_named}, in_file.depths).save(compared)
    comparisons = {level: compare(clusters[level], gathered, in_file) for level in clusters}
    agreements = {level: comparison.agreement for level, comparison in comparisons.items() if comparison.summary}
    crosstabs = {level: comparison.crosstab for level, comparison in comparisons.items() if len(comparison.crosstab)}
    write_by_level(folder, "labels.tsv", agreements)
    write_by_level(folder, "crosstab.tsv", crosstabs)
    chosen = comparisons["chosen"]
    return {"lines": chosen.lines(), "public_lines": public_lines(chosen, clusters["chosen"], gathered, in_file)}


serve(main)
