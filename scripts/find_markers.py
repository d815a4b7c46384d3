"""Finds the genes that mark each cluster of samples or cells."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.choice.groups.markers import marker_line, markers_of_cells, markers_of_samples
from clustrobust.choice.writing import write_by_level
from clustrobust.data.expression import Expression
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import serve


def main(
    matrix: Path, prepared: Path, source: Path | None, options: dict[str, Any], levels: Path, folder: Path
) -> Facts:
    record, labels = Status.load(prepared).facts, dict(np.load(levels))
    if source:
        markers = markers_of_cells(source, options, record, labels)
    else:
        markers = markers_of_samples(Expression.load(matrix), labels)
    write_by_level(folder, "markers.tsv", markers)
    return {"lines": [("Markers", marker_line(markers["chosen"]))] if "chosen" in markers else []}


serve(main)
