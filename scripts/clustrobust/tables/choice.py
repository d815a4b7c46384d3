"""Gathers the results of the jobs of `choose` into the table of verdicts, and each dataset's summary."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from clustrobust._utils.text import listed
from clustrobust.files import atomic
from clustrobust.store.dataframes import frame_of
from clustrobust.store.layout import STEPS, SUMMARY, Layout, key
from clustrobust.store.status import FAILURES, Status
from clustrobust.tables.gather import outcome

WIDTH, INDENT = 110, 13  # characters


@dataclass(frozen=True)
class Outcome:
    """How each step of `choose` ended for one dataset."""

    dataset: str
    prepared: Status
    steps: dict[str, Status]  # the first is the step that picks the clustering
    inapplicable: Sequence[str]  # options that do not apply to what was clustered

    @classmethod
    def load(cls, layout: Layout, dataset: str, steps: Sequence[str], inapplicable: Sequence[str]) -> "Outcome":
        prepared, *others = (Status.load(layout.status(step, key(dataset))) for step in ["prepare", *steps])
        return cls(dataset, prepared, dict(zip(steps, others, strict=True)), inapplicable)

    @property
    def picked(self) -> Status:
        return next(iter(self.steps.values()))

    @property
    def missing(self) -> list[tuple[str, str, str]]:
        """The name, status and reason of each algorithm or step that has no result."""
        if not self.picked.ok:
            return [(STEPS[next(iter(self.steps))].subject, self.picked.status, self.picked.reason)]
        failed = [(STEPS[step].subject, job.status, job.reason) for step, job in self.steps.items() if not job.ok]
        return [*self.picked.metadata["unscored"], *failed]

    @property
    def has_failures(self) -> bool:
        return not self.picked.ok or any(status in FAILURES for _, status, _ in self.missing)

    def lines(self, public: bool = False) -> list[tuple[str, str]]:
        """The summary as (heading, text). With `public`, the version for the report, which omits private names."""
        lines = []
        for metadata in (status.metadata for status in self.steps.values()):
            lines += metadata["public_lines"] if public and "public_lines" in metadata else metadata.get("lines", [])
        if self.inapplicable:
            lines.append(
                ("Not used", f"{listed(self.inapplicable)} cannot be used for this kind of clustering (see --items).")
            )
        return lines

    def summary(self) -> str:
        lines = self.lines() + [("No result", f"{name} [{status}] {reason}") for name, status, reason in self.missing]
        return "\n".join([f"{self.dataset}: {self.picked.metadata.get('headline', 'no result')}", *_wrapped(lines)])

    def remarks(self) -> Iterator[str]:
        """Lines for summary.txt only: they are too long for the terminal, or have been shown there already."""
        yield from _wrapped([("Warning", text) for text in self.prepared.metadata.get("warnings", [])])
        yield from _wrapped([("Note", text) for text in self.picked.metadata.get("notes", [])])


def choice_table(outcomes: Sequence[Outcome], items: str) -> pd.DataFrame:
    rows = (
        {"dataset": result.dataset, **result.picked.metadata.get("row", {}), **outcome(result.picked)}
        for result in outcomes
    )
    return frame_of("choice", rows).assign(clustered=items)


def write_summary(layout: Layout, result: Outcome) -> Path:
    path = layout.choices / result.dataset / SUMMARY
    with atomic(path) as scratch:
        scratch.write_text("\n".join([result.summary(), *result.remarks(), ""]), encoding="utf-8")
    return path


def _wrapped(lines: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Paths and flags stay whole, so that they can be pasted."""
    wrapper = textwrap.TextWrapper(WIDTH, break_long_words=False, break_on_hyphens=False)
    for heading, text in lines:
        wrapper.initial_indent, wrapper.subsequent_indent = f"  {heading}".ljust(INDENT), " " * INDENT
        yield wrapper.fill(text)
