"""Compares clusters of samples or cells with known labels and sequencing depth."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.annotations import Annotated
from clustrobust.selection.compare_labels import labels_output
from clustrobust.study.worker import Metadata, serve


def main(prepared: Path, levels: Path, annotations: dict[str, Any], compared: Path, folder: Path) -> Metadata:
    known = Annotated.load(prepared, annotations).compared()
    known.save(compared)
    return labels_output(dict(np.load(levels)), known).write("compare_labels", folder)


serve(main)
