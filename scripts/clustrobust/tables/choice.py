"""Gathering what the jobs of `choose` found: the table of verdicts, and each dataset's summary and folder."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from clustrobust.files import atomic
from clustrobust.folder.choices import SUMMARY, files_of, working_folder
from clustrobust.folder.frames import frame_of
from clustrobust.folder.layout import Layout, key
from clustrobust.folder.ownership import owned_paths
from clustrobust.folder.status import FAILURES, Status
from clustrobust.tables.statuses import outcome

WIDTH, INDENT = 110, 13  # characters
SUBJECTS = {
    "enrich_modules": "enrichment",
    "associate_traits": "traits",
    "compare_modules": "preservation",
    "draw_modules": "figures",
    "find_markers": "markers",
    "compare_labels": "labels",
    "draw_groups": "figures",
}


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
            return [("modules" if "pick_levels" in self.steps else "clusters", self.picked.status, self.picked.reason)]
        failed = [(SUBJECTS[step], own.status, own.reason) for step, own in self.steps.items() if not own.ok]
        return [*self.picked.facts["unscored"], *failed]

    @property
    def has_failures(self) -> bool:
        return not self.picked.ok or any(status in FAILURES for _, status, _ in self.missing)

    @property
    def lines(self) -> list[tuple[str, str]]:
        """Each a heading and its sentences."""
        lines = [line for status in self.steps.values() for line in status.facts.get("lines", [])]
        return lines + [("Not used", f"{', '.join(self.idle)}, as other items were clustered.")] * bool(self.idle)

    def summary(self) -> str:
        lines = self.lines + [("No result", f"{name} [{status}] {reason}") for name, status, reason in self.missing]
        return "\n".join([f"{self.dataset}: {self.picked.facts.get('headline', 'no result')}", *_wrapped(lines)])

    def remarks(self) -> Iterator[str]:
        """What is too long for the terminal, or has been shown there already."""
        yield from _wrapped([("Warning", text) for text in self.prepared.facts.get("warnings", [])])
        yield from _wrapped([("Note", text) for text in self.picked.facts.get("notes", [])])


def choice_table(outcomes: Sequence[Outcome], items: str) -> pd.DataFrame:
    rows = ({"dataset": own.dataset, **own.picked.facts.get("row", {}), **outcome(own.picked)} for own in outcomes)
    return frame_of("choice", rows).assign(clustered=items)


def publish(layout: Layout, outcomes: Sequence[Outcome]) -> list[Path]:
    """Replace the study's own files under choice/ with those that it now has, and list them."""
    for stale in (path for path in owned_paths(layout) if layout.choices in path.parents):
        stale.unlink(missing_ok=True)
        with suppress(OSError):  # up to the first folder that still holds something
            for folder in stale.relative_to(layout.choices).parents[:-1]:
                (layout.choices / folder).rmdir()
    return [file for own in outcomes for file in _publish(layout, own)]


def _publish(layout: Layout, found: Outcome) -> Iterator[Path]:
    folder = layout.choices / found.dataset
    for step in found.steps:
        working = layout.work / key(found.dataset) / working_folder(step)
        for source, copy in zip(files_of(step, working), files_of(step, folder), strict=True):
            if source.stat().st_size:
                with atomic(copy) as scratch:
                    shutil.copyfile(source, scratch)
                yield copy
    with atomic(folder / SUMMARY) as scratch:
        scratch.write_text("\n".join([found.summary(), *found.remarks(), ""]), encoding="utf-8")
    yield folder / SUMMARY


def _wrapped(lines: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Paths and flags stay whole, so that they can be pasted."""
    wrapper = textwrap.TextWrapper(WIDTH, break_long_words=False, break_on_hyphens=False)
    for heading, text in lines:
        wrapper.initial_indent, wrapper.subsequent_indent = f"  {heading}".ljust(INDENT), " " * INDENT
        yield wrapper.fill(text)
