"""What the results of `choose` and `grade` share, whether they were just computed or were loaded from a folder.

A result is its tables and their metadata, exactly as the workflow's steps give them. Methods that compute more also
need the `Work`: the data and the candidates, which a loaded result reads on first use.
"""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from clustrobust import __version__
from clustrobust._utils.arrays import Ints
from clustrobust._utils.machine import package_versions
from clustrobust._utils.schema import unknown
from clustrobust._utils.text import counted
from clustrobust.api._clustering import one_thread
from clustrobust.api._display import Display
from clustrobust.api._progress import progress_bar
from clustrobust.api.saving import SavedFolder, saving
from clustrobust.errors import InputError
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.constraints import CONSTRAINTS, Constraints
from clustrobust.selection.stored import Output
from clustrobust.selection.verdicts import cluster_noun
from clustrobust.store.dataframes import typed, with_categories
from clustrobust.store.layout import STEPS, steps_for
from clustrobust.store.status import Metadata, Status
from clustrobust.tables.choice import Outcome

if TYPE_CHECKING:  # matplotlib is slow to import
    from matplotlib.figure import Figure

    from clustrobust.report.figures.choice import Draft

AGAIN = "It may be from an earlier version, or lack its work/ folder. Run choose again."


@dataclass(frozen=True, eq=False)
class Origin:
    """The dataset and the options, which `take` and `within` hand on."""

    dataset: str
    record: Metadata  # of the data's preparation
    config: dict[str, Any]  # the options, under their keys in a config file
    names: pd.Index  # the caller's own, which need not be text
    rows: Ints  # their positions in the input, which also has the genes that `read` filtered out
    threads: int = 1
    shows_progress: bool = True
    versions: Mapping[str, str] = field(default_factory=dict)  # as of when the answer was picked

    @property
    def items(self) -> str:
        return self.config["choose"]["items"]

    @property
    def provenance(self) -> dict[str, Any]:
        sources = self.record.get("read_from", [])[:1]  # the report hides the folders that are named here
        return {"versions": self.versions, "config": self.config, "seed": self.config["seed"], "sources": sources}

    def picked_with(self, constraints: Constraints) -> "Origin":
        """For an answer that is about to be computed here."""
        others = {name: value for name, value in self.config["choose"].items() if name not in CONSTRAINTS}
        config = self.config | {"choose": others | constraints.given}
        return replace(self, config=config, versions={"clustrobust": __version__, **package_versions()})


class Work(Protocol):
    def save(self, folder: SavedFolder, origin: Origin, picked: Metadata) -> None:
        """Write the working files, as the workflow's jobs would. `picked` is the metadata of the answer."""


Kind = TypeVar("Kind", bound=Work)


@dataclass(eq=False)
class Contents(Generic[Kind]):
    """All levels of one result."""

    origin: Origin
    outputs: dict[str, Output]  # by step
    work_or_loader: Kind | Callable[[], Kind]
    pending: dict[str, Callable[[], Output]] = field(default_factory=dict)  # slow steps, which wait to be asked for
    failures: dict[str, str] = field(default_factory=dict)  # why one of those has no output

    @cached_property
    def work(self) -> Kind:
        return self.work_or_loader() if callable(self.work_or_loader) else self.work_or_loader

    @property
    def picked(self) -> Metadata:
        return self.outputs[steps_for(self.origin.items)[0]].metadata

    def finish(self, steps: Sequence[str]) -> None:
        for step in [step for step in steps if step in self.pending]:
            try:
                with progress_bar(STEPS[step].subject, 1, self.origin.shows_progress), one_thread():
                    self.outputs[step] = self.pending[step]()
            except InputError as error:
                self.failures[step] = str(error)
            del self.pending[step]

    def outcome(self) -> Outcome:
        steps = [step for step in STEPS if step in self.outputs]
        statuses = {step: Status("ok", metadata=self.outputs[step].metadata) for step in steps}
        return Outcome(self.origin.dataset, Status("ok", metadata=self.origin.record), statuses, [])


class Result(Mapping[str, pd.DataFrame], Generic[Kind]):
    """One level of a result. As a mapping, it has the tables of its files, such as `result["members"]`."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # a mapping would compare its tables, which pandas refuses

    def __init__(self, contents: Contents[Kind], level: str = "chosen") -> None:
        self._contents, self._level = contents, level
        self._row = contents.picked["levels"].get(level, {})
        self.verdict: str = contents.picked["row"]["verdict"]
        self.algorithm, self.run = self._row.get("algorithm"), self._row.get("run")
        self.clusters, self.candidates = typed(self["clusters"]), typed(self._table("candidates", "chosen"))
        if "merge_with" in self.clusters:
            self.clusters["merge_with"] = self.clusters["merge_with"].mask(self.clusters["merge_with"] == "")

        origin, members = contents.origin, typed(self["members"]).astype({"cluster": "Int64", "sign": "Int64"})
        positions = members["row"].to_numpy() - 1 if "row" in members else np.arange(len(members))
        is_shown = np.isin(positions, origin.rows)
        if within := contents.picked.get("within"):
            is_shown &= ~members["reason"].str.endswith(within).to_numpy()
        members, places = members[is_shown], np.searchsorted(origin.rows, positions[is_shown])
        self.members = members.assign(item=origin.names[places].to_numpy()).reset_index(drop=True)
        if "row" in members:
            self.members["row"] = places + 1
        places, firsts = np.unique(places, return_index=True)
        self._rows = origin.rows[places]
        labels = members["cluster"].iloc[firsts].to_numpy(int, na_value=UNCLUSTERED)
        self.labels = pd.Series(labels, origin.names[places], name="cluster")
        self.warnings = [text for heading, text in self._lines(with_choice=True) if heading == "Warning"]

    @cached_property
    def coarser(self) -> Self | None:
        return self._other_level("coarser")

    @cached_property
    def finer(self) -> Self | None:
        return self._other_level("finer")

    @property
    def methods(self) -> str:
        """A paragraph for a methods section, with what it takes to repeat the analysis."""
        from clustrobust.report.choice_methods import choice_paragraph

        contents = self._contents
        if "algorithms" not in contents.picked:
            raise InputError(f"The methods were not recorded with this result. {AGAIN}")
        contents.finish(["find_markers"])
        text = choice_paragraph([(contents.outcome(), self.candidates)], contents.origin.provenance)
        if self._level == "chosen":
            return text
        clusters = counted(len(self.clusters), cluster_noun(contents.origin.items))
        return f"{text} The {self._level} level has {clusters}, from {self._row['source']}."

    def figure(self, name: str) -> "Figure":
        """One of the figures that the command writes to `figures/`, for this level. docs/reference/choose.md has them.

        To draw one panel into an Axes of your own, use `clustrobust.plot`.
        """
        from matplotlib import pyplot

        drafts = self._drafts(name)
        if name not in drafts:
            raise InputError(f"This result has no figure {name!r}. It has {', '.join(self._drafts())}.")
        return drafts[name].figure(pyplot.figure)

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self._table(name, self._level)
        return with_categories(table) if name == "obs" else table.copy()

    def __iter__(self) -> Iterator[str]:
        self._contents.finish(list(STEPS))
        tables = (entry for output in self._contents.outputs.values() for entry in output.tables.items())
        return iter([name for name, by_level in tables if self._level in by_level])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _table(self, name: str, level: str) -> pd.DataFrame:
        self._contents.finish([step for step in STEPS if Path(f"{name}.tsv") in STEPS[step].files()])
        tables = {name: by for output in self._contents.outputs.values() for name, by in output.tables.items()}
        if level not in tables.get(name, {}):
            raise KeyError(unknown("table", name, [known for known in tables if level in tables[known]]))
        return tables[name][level]

    def _required(self, name: str, level: str) -> pd.DataFrame:
        """A table that every result of its kind has, unless it is from an earlier release or its step failed."""
        try:
            return self._table(name, level)
        except KeyError:
            raise InputError(f"This result has no {name}.tsv. {AGAIN}") from None

    def _tables(self, *names: str) -> dict[str, pd.DataFrame]:
        """Those of them that this level has."""
        return {name: self[name] for name in names if name in self}

    def _other_level(self, level: str) -> Self | None:
        is_there = self._level == "chosen" and level in self._contents.picked["levels"]
        return type(self)(self._contents, level) if is_there else None

    def _lines(self, *, with_choice: bool) -> list[tuple[str, str]]:
        """The summary, less the markers, which may not have been computed. The first step describes the choice."""
        steps = [step for step in STEPS if step in self._contents.outputs and step != "find_markers"]
        first, *others = (self._contents.outputs[step].metadata for step in steps)
        lines = list(first["lines"]) if with_choice else []
        for metadata in others:
            lines += metadata.get("lines_by_level", {"chosen": metadata.get("lines", [])}).get(self._level, [])
        return lines

    def _display(self) -> Display:
        is_chosen = self._level == "chosen"
        title = f"Choice: {self._contents.picked['headline']}"
        if not is_chosen:
            title = f"The {self._level} level, from {self._row['source']}"
        table, footer = self._overview()
        return Display(title, self._lines(with_choice=is_chosen), table, footer)

    def _save(self, folder: str | os.PathLike[str], dataset: str | None, further: Mapping[str, Callable]) -> Path:
        """`further` computes the outputs of steps that only this folder is to have."""
        contents, origin = self._contents, self._contents.origin
        origin = replace(origin, dataset=origin.dataset if dataset is None else dataset)
        work, pending = contents.work, {**contents.pending, **further}
        failures = {step: reason for step, reason in contents.failures.items() if step not in pending}
        saved = Contents(replace(origin, shows_progress=False), dict(contents.outputs), work, pending, failures)
        with (
            progress_bar("save", len(pending) + 3, origin.shows_progress) as bar,
            one_thread(),
            saving(Path(folder).expanduser(), origin.dataset, origin.items) as written,
        ):
            for step in list(pending):
                bar.step(STEPS[step].subject)
                saved.finish([step])
            bar.step("tables")
            written.tables({step: saved.outputs[step] for step in STEPS if step in saved.outputs})
            for step, reason in saved.failures.items():
                warnings.warn(f"The {STEPS[step].subject} were not saved. {reason}", stacklevel=3)
                written.failure(step, reason)
            work.save(written, origin, saved.picked)
            bar.step("figures")
            type(self)(saved)._draw(written)
            bar.step("report")
            written.report(origin.provenance, origin.names, origin.rows)
        return Path(folder).expanduser() / "report.html"

    def _draw(self, folder: SavedFolder) -> None:
        from clustrobust.report.figures.choice import write_figures

        step = steps_for(self._contents.origin.items)[-1]
        write_figures(step, folder.results, self._drafts())

    def _overview(self) -> tuple[pd.DataFrame, str]:
        """The table of clusters to show, and a line on what else there is."""
        raise NotImplementedError

    def _drafts(self, name: str | None = None) -> dict[str, "Draft"]:
        """The figures. If one is named, any that would be slow to prepare may be left out."""
        raise NotImplementedError
