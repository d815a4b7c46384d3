"""What happens once, before a run's first job: taking the results folder, and clearing what is out of date."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from clustrobust.errors import ClustrobustError, InputError
from clustrobust.files import checksum
from clustrobust.jobs.watchdog import is_started_by_command
from clustrobust.store.layout import Layout
from clustrobust.store.lock import busy, locked, recorded_write_fault, write_fault
from clustrobust.store.protect import Record, reserved_paths
from clustrobust.store.publish import copy_saved_result, drop_replaced, is_from_python, outdated_results, withdraw
from clustrobust.store.status import Status
from clustrobust.study.checks import check_against_earlier_work, check_options
from clustrobust.study.config import Study
from clustrobust.study.downloads import check_connection

REFUSED = 2  # the workflow's exit code if it stops before any job
RUNNING: set[Layout] = set()  # a Snakefile that takes rules from this module twice starts it twice


def check_folder(study: Study, inputs: Sequence[Path], also: Sequence[Path] = ()) -> Record:
    """It raises if a path that the study may write or delete, or one of `also`, is a user's."""
    layout = study.layout.absolute()
    algorithms = [algorithm.name for algorithm in (*study.algorithms.values(), *study.variants.values())]
    wanted = reserved_paths(layout, [dataset.name for dataset in study.datasets.values()], algorithms)
    wanted += (path for path in also if path.is_relative_to(layout.root))
    record = Record(layout, wanted)
    record.refuse_others([*inputs, *study.user_files])
    return record


@contextmanager
def occupied(study: Study, inputs: Sequence[Path], also: Sequence[Path] = ()) -> Iterator[int | None]:
    """Take the results folder and yield its lock, or refuse with nothing written."""
    layout = study.layout.absolute()  # by the end, Snakemake has left its --directory
    if fault := write_fault(layout.folders):
        raise ClustrobustError(fault)
    record = check_folder(study, inputs, also)
    # The command has the lock already, and shares it.
    with nullcontext() if is_started_by_command() else locked(layout) as lock:
        record.back_up_others()
        record.save()
        layout.unwritable_file.unlink(missing_ok=True)
        outdated = set(layout.outdated.glob("tables/*"))
        try:
            yield lock
        finally:
            with suppress(OSError):  # the record from the start serves too
                drop_replaced(layout)
                Record(layout).save()
            if lock is not None and set(layout.outdated.glob("tables/*")) - outdated:
                print(f"Earlier results that are now out of date were moved to {layout.outdated}.", file=sys.stderr)


@contextmanager
def running(study: Study, inputs: Sequence[Path], also: Sequence[Path], planned_from: str | None) -> Iterator[None]:
    """`planned_from` is the manifest's checksum from before the jobs were planned, which was without the lock."""
    layout = study.layout.absolute()
    RUNNING.add(layout)
    if checksum(layout.manifest) != planned_from:
        raise busy(layout)
    with occupied(study, inputs, also):
        layout.stop_file.unlink(missing_ok=True)
        layout.unreachable_file.unlink(missing_ok=True)
        layout.url_list.unlink(missing_ok=True)
        yield
    if not is_started_by_command() and (fault := recorded_write_fault(layout)):
        print(f"Error: {fault}", file=sys.stderr)


def begin(
    study: Study,
    to_run: Mapping[Path, Sequence[Path]],
    sweeps: Collection[tuple[str, str]] | None,
    *,
    choosing: bool,
    grading: bool,
    has_library: bool,
) -> None:
    """Refuse a run that could only lose results; or else withdraw those that it makes out of date.

    `to_run` has the status of each job that will run, and the user's files that it reads. `sweeps` is as in
    `outdated_results`. Under --sdm conda only the jobs have the library's dependencies.
    """
    layout = study.layout.absolute()
    check_connection(study, to_run)
    for path, sources in to_run.items():
        missing = [file for file in sources if not os.path.lexists(file)]
        if missing and (status := Status.find(path)) and status.ok:
            raise InputError(f"{missing[0]} is missing, and this run must read it again. Put it back, or name another.")
    if choosing:
        check_options(study, grading=grading)
    if choosing and has_library:
        check_against_earlier_work(study, to_run)
    for key, dataset in study.datasets.items():
        prepared = layout.status("prepare", key)
        if dataset.path and not dataset.path.exists() and prepared not in to_run and Status.find(prepared):
            print(f"Warning: {dataset.path} is missing. What was read from it earlier is used.", file=sys.stderr)
    outdated = outdated_results(layout, to_run, sweeps)
    if layout.choice_provenance in outdated and is_from_python(layout):
        print(f"The result that was saved here from Python is kept in {copy_saved_result(layout)}.", file=sys.stderr)
    withdraw(layout, outdated)
