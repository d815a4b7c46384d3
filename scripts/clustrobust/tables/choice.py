"""Gathering what the jobs of `choose` found: the table of verdicts, and each dataset's summary."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from clustrobust.files import atomic
from clustrobust.store.dataframes import frame_of
from clustrobust.store.layout import STEPS, SUMMARY, Layout, key
from clustrobust.store.status import FAILURES, Status
from clustrobust.tables.gather import outcome

WIDTH, INDENT = 110, 13  # characters


@dataclass(frozen=True)
class Outcome:
    dataset: str
    prepared: Status
    steps: dict[str, Status]  # the first is that which picks
    idle: Sequence[str]  # options that do not apply to what was clustered

    @classmethod
    def load(cls, layout: Layout, dataset: str, steps: Sequence[str], idle: Sequence[str]) -> "Outcome":
        prepared, *others = (Status.load(layout.status(step, key(dataset))) for step in ["prepare", *steps])
        return cls(dataset, prepared, dict(zip(steps, others, strict=True)), idle)

    @property
    def picked(self) -> Status:
        return next(iter(self.steps.values()))

    @property
    def missing(self) -> list[tuple[str, str, str]]:
        """What has no result, its status and the reason."""
        if not self.picked.ok:
            return [(STEPS[next(iter(self.steps))].subject, self.picked.status, self.picked.reason)]
        failed = [(STEPS[step].subject, own.status, own.reason) for step, own in self.steps.items() if not own.ok]
        return [*self.picked.metadata["unscored"], *failed]

    @property
    def has_failures(self) -> bool:
        return not self.picked.ok or any(status in FAILURES for _, status, _ in self.missing)

    def lines(self, public: bool = False) -> list[tuple[str, str]]:
        """Each a heading and its sentences. A step may have others for the report, which people pass on."""
        lines = []
        for metadata in (status.metadata for status in self.steps.values()):
            lines += metadata["public_lines"] if public and "public_lines" in metadata else metadata.get("lines", [])
        return lines + [("Not used", f"{', '.join(self.idle)}, as other items were clustered.")] * bool(self.idle)

    def summary(self) -> str:
        lines = self.lines() + [("No result", f"{name} [{status}] {reason}") for name, status, reason in self.missing]
        return "\n".join([f"{self.dataset}: {self.picked.metadata.get('headline', 'no result')}", *_wrapped(lines)])

    def remarks(self) -> Iterator[str]:
        """What is too long for the terminal, or has been shown there already."""
        yield from _wrapped([("Warning", text) for text in self.prepared.metadata.get("warnings", [])])
        yield from _wrapped([("Note", text) for text in self.picked.metadata.get("notes", [])])


def choice_table(outcomes: Sequence[Outcome], items: str) -> pd.DataFrame:
    rows = ({"dataset": own.dataset, **own.picked.metadata.get("row", {}), **outcome(own.picked)} for own in outcomes)
    return frame_of("choice", rows).assign(clustered=items)


def write_summary(layout: Layout, found: Outcome) -> Path:
    path = layout.choices / found.dataset / SUMMARY
    with atomic(path) as scratch:
        scratch.write_text("\n".join([found.summary(), *found.remarks(), ""]), encoding="utf-8")
    return path


def _wrapped(lines: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Paths and flags stay whole, so that they can be pasted."""
    wrapper = textwrap.TextWrapper(WIDTH, break_long_words=False, break_on_hyphens=False)
    for heading, text in lines:
        wrapper.initial_indent, wrapper.subsequent_indent = f"  {heading}".ljust(INDENT), " " * INDENT
        yield wrapper.fill(text)
