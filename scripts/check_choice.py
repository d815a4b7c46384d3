"""Stops `choose` if a sample table or labels do not fit their dataset."""

from pathlib import Path
from typing import Any

from clustrobust.folder.layout import Layout
from clustrobust.study.checks import check_annotations
from clustrobust.study.worker import serve


def main(results: Path, annotations: dict[str, dict[str, Any]]) -> None:
    for dataset, given in annotations.items():
        check_annotations(Layout(results), dataset, given)


serve(main)
