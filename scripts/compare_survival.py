"""Compares survival between the clusters of samples, and draws their Kaplan-Meier curves."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.annotations import Annotated
from clustrobust.report.figures.choice import draw_survival
from clustrobust.selection.stored import write_by_level, write_empty
from clustrobust.selection.survival import compare_survival
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(
    prepared: Path, picked: Path, levels: Path, annotations: dict[str, Any], dataset: str, folder: Path
) -> Metadata:
    follow_up = Annotated.load(prepared, annotations).follow_up()
    assert follow_up is not None
    found = {level: compare_survival(clusters, follow_up) for level, clusters in np.load(levels).items()}
    compared = {level: survival for level, survival in found.items() if len(survival.test)}
    write_by_level(folder, "survival.tsv", {level: survival.curves for level, survival in compared.items()})
    write_by_level(folder, "logrank.tsv", {level: survival.test for level, survival in compared.items()})
    figure = write_empty(folder / "survival.png")
    if "chosen" in compared:
        draw_survival(figure, *compared["chosen"], dataset, follow_up.columns[0])
    return {"lines": found["chosen"].lines(Status.load(picked).metadata["given_names"])}


serve(main)
