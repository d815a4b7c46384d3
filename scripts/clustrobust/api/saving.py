"""Writing a result from Python to a folder, with the files and the statuses that the workflow's jobs would leave."""

import json
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Ints
from clustrobust._utils.text import listed
from clustrobust.errors import InputError
from clustrobust.files import atomic, rows_if_readable, write_json
from clustrobust.selection.stored import Output, Unscored, write_empty
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import STEPS, Layout, all_files, claim_name, key, steps_for
from clustrobust.store.lock import locked, write_fault
from clustrobust.store.protect import Record
from clustrobust.store.publish import FROM_PYTHON, drop_replaced, is_from_python, withdraw
from clustrobust.store.status import Metadata, Status, checksums
from clustrobust.tables.choice import Outcome, choice_table, write_summary


class SavedFolder:
    """One dataset's results folder, while it is being written."""

    def __init__(self, layout: Layout, dataset: str, items: str) -> None:
        self.layout, self.dataset, self._items = layout, dataset, items
        self.work = layout.work / key(dataset)
        self.results = self.work / STEPS[steps_for(items)[0]].folder  # from where they are published
        self._jobs: dict[Path, tuple[Status, list[Path]]] = {}

    def job(self, step: str, metadata: Metadata, *files: Path, algorithm: str | None = None) -> None:
        """Note a job's metadata, and the working files that it wrote."""
        path = self.layout.status(step, key(self.dataset), algorithm and key(algorithm))
        self._jobs[path] = Status("ok", metadata=_as_json(metadata)), list(files)

    def step(self, name: str, *files: Path) -> None:
        """Add working files to a step that has tables."""
        self._jobs[self.layout.status(name, key(self.dataset))][1].extend(files)

    def failure(self, step: str, reason: str) -> None:
        write_empty(step, self.results)
        self._jobs[self.layout.status(step, key(self.dataset))] = Status("skipped", reason), []

    def failures(self, step: str, unscored: Unscored) -> None:
        for name, status, reason in unscored:
            self._jobs[self.layout.status(step, key(self.dataset), key(name))] = Status(status, reason), []

    def tables(self, outputs: Mapping[str, Output]) -> None:
        for step, output in outputs.items():
            self.job(step, output.write(step, self.results), *STEPS[step].files(self.results))

    def report(self, provenance: Mapping[str, Any], names: pd.Index, rows: Ints) -> None:
        """Write the statuses, publish the results, and sum them up."""
        from clustrobust.report.page.build import render  # slow to import

        layout, items = self.layout, self._items
        drawn = steps_for(items)[-1]
        self.job(drawn, {}, *STEPS[drawn].files(self.results))
        prepared = layout.status("prepare", key(self.dataset))
        for path, (status, files) in sorted(self._jobs.items(), key=lambda job: job[0] != prepared):
            after = checksums([] if path == prepared else [prepared], path)
            replace(status, after=after, wrote=checksums(files, path)).save(path)

        steps = [step for step in steps_for(items) if layout.status(step, key(self.dataset)) in self._jobs]
        published = [layout.table("choice"), layout.choice_provenance]
        for file in (file for step in steps for file in STEPS[step].files()):
            if (self.results / file).stat().st_size:
                published.append(copy := layout.choices / self.dataset / file)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.results / file, copy)
        outcome = Outcome.load(layout, self.dataset, steps, [])
        published.append(write_summary(layout, outcome))
        write_frame(layout.table("choice"), choice_table([outcome], items))
        write_json(layout.choice_provenance, _as_json({**provenance, FROM_PYTHON: True}))
        given = {"rows": rows, "names": list(names.names), "values": names.tolist()}
        metadata = _as_json({"steps": {self.dataset: steps}, "idle": [], "index": given})
        gathered = layout.study_status("write_choice")
        after, wrote = checksums(self._jobs, gathered), checksums(published, gathered)
        Status("ok", metadata=metadata, after=after, wrote=wrote).save(gathered)
        render(layout.root, parts=["choice"])
        reported = layout.study_status("write_report")
        Status("ok", after=checksums([gathered], reported), wrote=checksums([layout.report], reported)).save(reported)


@contextmanager
def saving(root: Path, dataset: str, items: str) -> Iterator[SavedFolder]:
    """The files are written elsewhere first, so that a failure leaves an earlier result as it was."""
    if not isinstance(dataset, str):
        raise InputError(f"save: dataset is the name to save the result under, but it is a {type(dataset).__name__}.")
    claim_name(dataset, {}, "save")
    layout = Layout(root).absolute()
    if fault := write_fault(layout.folders):
        raise InputError(f"save: {fault}")
    _record_of(layout, dataset)
    with tempfile.TemporaryDirectory() as scratch:
        yield SavedFolder(Layout(Path(scratch)), dataset, items)
        with locked(layout):
            record = _record_of(layout, dataset)
            record.back_up_others()
            record.save()
            earlier = list(filter(record.is_ours, record.results()))
            withdraw(layout, earlier)
            for file in filter(record.is_ours, [*filter(layout.is_working, record.written), *layout.statuses()]):
                file.unlink()
            for file in filter(Path.is_file, sorted(Path(scratch).rglob("*"))):
                with atomic(layout.root / file.relative_to(scratch)) as copy:
                    shutil.copyfile(file, copy)
            drop_replaced(layout)
            Record(layout).save()
    lists = layout.choices / dataset
    if gone := [file.name for file in earlier if file.parent == lists and not file.exists()]:
        message = f"The earlier result had {listed(gone)}, which this one lacks. See {layout.outdated}."
        warnings.warn(message, stacklevel=5)


def _record_of(layout: Layout, dataset: str) -> Record:
    """Raise unless the folder is free of results, or has only an earlier `save` under this name."""
    wanted = [layout.report, layout.choice_provenance, layout.table("choice"), *all_files(layout.choices / dataset)]
    record = Record(layout, [*wanted, layout.work / key(dataset)])
    was_saved = is_from_python(layout)
    others = [row.get("dataset") for row in rows_if_readable(layout.table("choice")) if row.get("dataset") != dataset]
    is_used = layout.statuses() or any(map(record.is_ours, record.results()))
    if is_used and (layout.provenance.exists() or not was_saved or others):
        held = f"the result for {others[0]!r}" if was_saved and others else "results of the clustrobust command"
        raise InputError(f"save: {layout.root} holds {held}, which would be lost. Give another folder.")
    record.refuse_others(how_to_choose="the first argument of save")
    return record


def _as_json(content: Any) -> Any:
    """A plug-in's class is kept by its name. An instance can only be described, and so cannot be run after loading."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        return f"{value.__module__}:{value.__qualname__}" if hasattr(value, "__qualname__") else str(value)

    return json.loads(json.dumps(content, default=plain))
