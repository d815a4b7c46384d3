"""Reads, checks and transforms one dataset."""

from pathlib import Path
from typing import Any

from clustrobust.data.prepare import prepare
from clustrobust.files import sha256
from clustrobust.study.worker import Metadata, progress, serve


def main(source: Path, symbols: Path | None, options: dict[str, Any], matrix: Path) -> Metadata:
    expression, record = prepare(source, symbols=symbols, **options)
    expression.save(matrix)
    for key, value in record.items():
        progress(f"{key}: {value}")
    return record | {"sha256": sha256(source)}


serve(main)
