"""Checking that a sample table, or labels, match the samples or cells of a prepared dataset."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.io.conditions import conditions_of
from clustrobust.io.sample_table import Annotations, gather_labels, read_sample_table
from clustrobust.store.status import Status


def check_annotations(prepared: Path, annotations: Mapping[str, Any]) -> None:
    """Raise an InputError if they do not match, so that the mistake is found before the clustering starts.

    `prepared` is the status file of the dataset's preparation. `annotations` has the key `batch`, with `table` and
    `condition` when genes are clustered, and with `labels` when samples or cells are.
    """
    status = Status.load(prepared)
    if not status.ok or not any(annotations.values()):
        return
    names, groups = status.metadata["sample_names"], status.metadata["sample_groups"]
    if "table" in annotations:
        table = read_sample_table(Path(annotations["table"])) if annotations["table"] else None
        conditions_of(names, groups, table, annotations["condition"], annotations["batch"])
        return
    if "cells" in status.metadata:
        names = Expression.load(prepared.with_name("expression.npz")).items
        groups = Annotations.load(prepared.with_name("known.txt")).traits
    gather_labels(names, groups, annotations["labels"], annotations["batch"])
