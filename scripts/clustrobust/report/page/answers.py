"""Reads the result of `choose` for each dataset, for the page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust._utils.text import counted, is_or_are
from clustrobust.report.tables import ReportTables, Row, records
from clustrobust.selection.verdicts import CLUSTERS, GIVEN, GRADES, NO_STRUCTURE, cluster_noun
from clustrobust.store.dataframes import read_frame
from clustrobust.store.layout import GENE_LEVELS, STEPS, Layout
from clustrobust.store.status import Status
from clustrobust.tables.choice import Outcome

FIGURES = {"genes": "candidates.png", "samples": "evidence.png", "cells": "tree.png"}
# Headings of the summary's lines, as `selection` writes them.
EVIDENCE = ("Why", "Evidence", "Caution", "Taken", "Limits", "Merge")  # shown beside the verdict
WARNING = "Warning"  # shown at the top of the page


@dataclass(frozen=True, eq=False)
class Answer:
    row: Row  # of the table of verdicts
    outcome: Outcome
    folder: Path
    lines: list[list[str]]  # each a heading and its sentences

    @property
    def dataset(self) -> str:
        return self.row["dataset"]

    @property
    def items(self) -> str:
        return self.row["clustered"]

    @property
    def ok(self) -> bool:
        return self.row["status"] == "ok"

    @property
    def has_structure(self) -> bool:
        return self.row["verdict"] == CLUSTERS

    @property
    def is_consensus(self) -> bool:
        return self.row["method"] == "consensus"

    @property
    def is_given(self) -> bool:
        return self.row["method"] == GIVEN

    @property
    def within(self) -> str:
        """The cluster that was divided, if any."""
        return self.outcome.picked.metadata.get("within", "")

    @property
    def noun(self) -> str:
        return cluster_noun(self.items)

    @property
    def verdict(self) -> str:
        if not self.ok:
            return "no result"
        if self.is_given:
            return self.outcome.picked.metadata["headline"]
        text = f"{counted(self.row['clusters'], self.noun)} of {self.items}" if self.has_structure else NO_STRUCTURE
        if self.within:
            text += f" within {self.within}"
        return f"{text} (borderline)" if self.row["borderline"] == "yes" else text

    @cached_property
    def grades(self) -> dict[str, int]:
        """How many clusters have each grade. Empty if none was graded."""
        found = self.table("clusters").get("grade", pd.Series()).tolist()
        return {grade: found.count(grade) for grade in GRADES} if any(found) else {}

    @property
    def stable(self) -> str:
        """Such as "6 of the 15 modules are stable"."""
        count, total = self.grades["stable"], sum(self.grades.values())
        if total == 1:
            return f"The only {self.noun} is {'stable' if count else 'not stable'}"
        if count == total:
            return f"{'Both' if total == 2 else f'All {total:,}'} {self.noun}s are stable"
        return f"{f'{count:,}' if count else 'None'} of the {counted(total, self.noun)} {is_or_are(count or 1)} stable"

    @property
    def figures(self) -> list[str]:
        """The names of those in figures/."""
        files = (file for step in self.outcome.steps for file in STEPS[step].files(self.folder))
        return [file.stem for file in files if file.match("figures/*.pdf") and file.exists()]

    @property
    def evidence(self) -> list[list[str]]:
        return [[heading, text] for heading, text in self.lines if heading in EVIDENCE]

    @property
    def findings(self) -> list[list[str]]:
        return [[heading, text] for heading, text in self.lines if heading not in (*EVIDENCE, WARNING)]

    @cached_property
    def candidates(self) -> list[Row]:
        return records(self.table("candidates"))

    @property
    def levels(self) -> dict[str, Row]:
        """The `source` and the number of `clusters` of each level that has any."""
        return self.outcome.picked.metadata.get("levels", {})

    @property
    def figure(self) -> Path:
        return self.folder / FIGURES[self.items]

    def table(self, name: str, level: str = "chosen") -> pd.DataFrame:
        """Empty if there is no such file."""
        path = self.folder / GENE_LEVELS[level] / f"{name}.tsv"
        return read_frame(path) if path.exists() else pd.DataFrame()


def load_answers(results: ReportTables) -> Iterator[Answer]:
    layout = Layout(results.root)
    metadata: dict[str, Any] = Status.load(layout.study_status("write_choice")).metadata
    for row in results.rows("choice"):
        outcome = Outcome.load(layout, row["dataset"], metadata["steps"][row["dataset"]], metadata["idle"])
        yield Answer(row, outcome, layout.choices / row["dataset"], results.hide_paths(outcome.lines(public=True)))
