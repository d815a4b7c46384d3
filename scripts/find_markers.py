"""Finds the marker genes of each cluster of samples or cells."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.expression import Expression
from clustrobust.selection.markers import markers_of_cells, markers_of_samples, markers_output
from clustrobust.selection.points import Points
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(
    matrix: Path,
    points: Path,
    prepared: Path,
    picked: Path,
    source: Path | None,
    options: dict[str, Any],
    levels: Path,
    folder: Path,
) -> Metadata:
    record, labels = Status.load(prepared).metadata, dict(np.load(levels))
    if source:
        markers = markers_of_cells(source, options, record, labels)
    else:
        markers = markers_of_samples(Expression.load(matrix), Points.load(points), labels)
    return markers_output(markers, Status.load(picked).metadata["given_names"]).write("find_markers", folder)


serve(main)
