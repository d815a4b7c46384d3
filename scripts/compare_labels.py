"""Compares clusters of samples or cells with what the user knows of them."""

from pathlib import Path

import numpy as np

from clustrobust.choice.groups.comparing import compare, public_lines
from clustrobust.choice.writing import write_by_level
from clustrobust.data.expression import Expression
from clustrobust.data.known import Known
from clustrobust.data.labels import gather_labels
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import serve


def main(
    matrix: Path,
    prepared: Path,
    known: Path | None,
    levels: Path,
    labels: list[str],
    batch: list[str],
    compared: Path,
    folder: Path,
) -> Facts:
    record, clusters = Status.load(prepared).facts, dict(np.load(levels))
    given = Known.load(known) if known else Known(record["sample_groups"], record["depths"])
    items = Expression.load(matrix).items if known else record["sample_names"]
    gathered = gather_labels(items, given.traits, [*record["sample_groups"], *labels], batch)
    Known({label.name: label.cells for label in gathered if label.is_named}, given.depths).save(compared)
    found = {level: compare(clusters[level], gathered, given) for level in clusters}
    write_by_level(folder, "labels.tsv", {level: own.agreement for level, own in found.items() if own.sentence})
    write_by_level(folder, "crosstab.tsv", {level: own.crosstab for level, own in found.items() if len(own.crosstab)})
    public = public_lines(found["chosen"], clusters["chosen"], gathered, given)
    return {"lines": found["chosen"].lines(), "public_lines": public}


serve(main)
