"""Compares clusters of samples or cells with what the user knows of them."""

from pathlib import Path

import numpy as np

from clustrobust.choice.groups.comparing import compare
from clustrobust.choice.writing import write_by_level
from clustrobust.data.known import Known
from clustrobust.data.labels import gather_labels
from clustrobust.folder.frames import read_frame
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import serve


def main(
    prepared: Path, own: Path | None, levels: Path, labels: list[str], batch: list[str], compared: Path, folder: Path
) -> Facts:
    record = Status.load(prepared).facts
    known = Known.load(own) if own else Known(record["sample_groups"], record["depths"])
    items = read_frame(folder / "members.tsv")["item"].tolist() if own else record["sample_names"]
    gathered = gather_labels(items, known.traits, [*record["sample_groups"], *labels], batch)
    Known({label.name: label.cells for label in gathered}, known.depths).save(compared)
    found = {level: compare(clusters, gathered, known) for level, clusters in np.load(levels).items()}
    write_by_level(folder, "labels.tsv", {level: own.agreement for level, own in found.items() if own.sentence})
    write_by_level(folder, "crosstab.tsv", {level: own.crosstab for level, own in found.items() if len(own.crosstab)})
    return {"lines": found["chosen"].lines()}


serve(main)
