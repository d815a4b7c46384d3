"""Writing a table for each level of an answer."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from clustrobust.folder.frames import write_frame
from clustrobust.folder.steps import LEVELS


def write_by_level(folder: Path, name: str, tables: Mapping[str, pd.DataFrame]) -> None:
    for level, within in LEVELS.items():
        path = emptied(folder / within / name)
        if level in tables:
            write_frame(path, tables[level])


def emptied(path: Path) -> Path:
    """Snakemake wants every output of a rule, also one that the answer lacks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    return path
