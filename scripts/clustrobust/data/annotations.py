"""Matching what the user knows of a prepared dataset to it: sample tables, labels, batches, survival and clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from clustrobust.data.expression import Expression
from clustrobust.files import read_json, write_json
from clustrobust.io.conditions import conditions_of
from clustrobust.io.given_clusters import GivenClusters, clusters_of_genes, clusters_of_items
from clustrobust.io.sample_table import Annotations, Label, gather_labels, read_sample_table
from clustrobust.io.survival import FollowUp, follow_up
from clustrobust.store.status import Status


class Compared(NamedTuple):
    """All that clusters of samples or cells are compared with, kept so that the user's files are not needed again."""

    labels: Sequence[Label]
    depths: list[float] | None
    follow_up: FollowUp | None

    def save(self, path: Path) -> None:
        write_json(path, self)

    @classmethod
    def load(cls, path: Path) -> "Compared":
        """Empty if the comparison failed."""
        labels, depths, times = read_json(path) if path.stat().st_size else ([], None, None)
        return cls([Label(*label) for label in labels], depths, times and FollowUp(*times))


@dataclass(frozen=True)
class Annotated:
    """A dataset's samples or cells, and what is to be compared with their clusters."""

    names: list[str]
    in_file: Annotations
    # `labels` and `batch` list files, tables or headings. `survival` and `clusters` may be None.
    asked: Mapping[str, Any]
    always: list[str]  # the file's own columns that are labels without being named: a GEO DataSet's sample groups

    @classmethod
    def load(cls, prepared: Path, asked: Mapping[str, Any]) -> "Annotated":
        """`prepared` is the status file of the dataset's preparation."""
        record = Status.load(prepared).metadata
        if "cells" in record:
            names = Expression.load(prepared.with_name("expression.npz")).items
            return cls(names, Annotations.load(prepared.with_name("known.txt")), asked, [])
        groups = record["sample_groups"]
        return cls(record["sample_names"], Annotations(groups, record["depths"]), asked, list(groups))

    def compared(self) -> Compared:
        """Survival's two columns are not among the labels, as a censored time means little on its own."""
        times, named = self.follow_up(), [*self.always, *self.asked["labels"]]
        gathered = gather_labels(self.names, self.in_file.traits, named, self.asked["batch"])
        labels = [label for label in gathered if not (times and label.name in times.columns)]
        return Compared(labels, self.in_file.depths, times)

    def follow_up(self) -> FollowUp | None:
        columns = self.asked.get("survival")
        return None if columns is None else follow_up(columns, self.names, self.in_file.traits, self.asked["labels"])

    def clusters(self) -> GivenClusters | None:
        given = self.asked.get("clusters")
        if given is None:
            return None
        return clusters_of_items(given, self.names, self.in_file.traits, self.asked["labels"])


def check_annotations(prepared: Path, asked: Mapping[str, Any]) -> None:
    """Raise an InputError if they do not match, so that the mistake is found before the clustering starts.

    `asked` is as in `Annotated`. When genes are clustered, it has `table` and `condition` in place of `labels`.
    """
    status = Status.load(prepared)
    if not status.ok or not any(asked.values()):
        return
    if "table" not in asked:
        annotated = Annotated.load(prepared, asked)
        annotated.compared()
        annotated.clusters()
        return
    table = read_sample_table(Path(asked["table"])) if asked["table"] else None
    names, groups = status.metadata["sample_names"], status.metadata["sample_groups"]
    conditions_of(names, groups, table, asked["condition"], asked["batch"])
    if asked["clusters"]:
        genes = Expression.load(prepared.with_name("expression.npz"))
        clusters_of_genes(asked["clusters"], genes.items, genes.symbols)
