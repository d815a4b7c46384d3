"""Reads one dataset of single cells, and gives each cell its coordinates."""

from pathlib import Path
from typing import Any

from clustrobust.data.prepare_cells import prepare_cells, where_from
from clustrobust.study.worker import Metadata, serve


def main(source: Path, options: dict[str, Any], matrix: Path, annotation_file: Path) -> Metadata:
    prepared = prepare_cells(source, options)
    prepared.data.save(matrix)
    prepared.annotations.save(annotation_file)
    return prepared.record | where_from(source, options)


serve(main)
