"""Stops `choose` if a sample table or labels do not fit their dataset."""

from pathlib import Path
from typing import Any

from clustrobust.data.annotations import check_annotations
from clustrobust.study.worker import serve


def main(prepared: Path, annotations: dict[str, Any]) -> None:
    check_annotations(prepared, annotations)


serve(main)
