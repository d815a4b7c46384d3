"""Compares survival between the clusters of samples."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.annotations import Annotated
from clustrobust.selection.survival import survival_output
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(prepared: Path, picked: Path, levels: Path, annotations: dict[str, Any], folder: Path) -> Metadata:
    follow_up, names = Annotated.load(prepared, annotations).follow_up(), Status.load(picked).metadata["given_names"]
    assert follow_up is not None
    return survival_output(dict(np.load(levels)), follow_up, names).write("compare_survival", folder)


serve(main)
