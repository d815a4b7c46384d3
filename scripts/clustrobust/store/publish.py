"""Publishing results: each is a working file copied to the user's names, and stays in place only while current."""

import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from clustrobust.files import atomic, checksum, read_json, sha256
from clustrobust.store.freshness import is_current
from clustrobust.store.layout import STEPS, Layout, key, steps_for
from clustrobust.store.protect import Record
from clustrobust.store.status import Status, located

MADE_BY = {"memberships": "sweep", "items": "assess"}
FROM_PYTHON = "is_from_python"  # a key in the provenance
CHANGED = "has changed since the study wrote it"
OUTDATED = "comes from data or settings that have since been replaced"


def copies_of(layout: Layout, group: str, dataset: str, parts: Iterable[str]) -> list[Path]:
    """The `parts` are algorithms; or, for the group "choice", steps."""
    if group == "choice":
        return [file for step in parts for file in STEPS[step].files(layout.choices / dataset)]
    return [layout.published(kind, dataset, algorithm) for algorithm in parts for kind in MADE_BY]


def origin_of(layout: Layout, copy: Path, items: str = "genes") -> tuple[Path, Path]:
    """The working file, which is empty after a failure, and the status of the job that writes it."""
    kind, dataset, *name = copy.relative_to(layout.root).parts
    if kind in MADE_BY:
        status = layout.status(MADE_BY[kind], key(dataset), key(copy.name.removesuffix(".tsv.gz")))
        return status.with_suffix(".tsv.gz"), status
    step = next(step for step in steps_for(items) if Path(*name) in STEPS[step].files())
    return layout.work.joinpath(key(dataset), STEPS[step].folder, *name), layout.status(step, key(dataset))


def why_stale(status: Path, file: Path) -> str | None:
    """Why a file that a job wrote is not its present result. Without a status there is nothing to tell by."""
    if Status.find(status) is None or is_current(status, [file]):
        return None
    return CHANGED if is_current(status, files=()) else OUTDATED


def why_copy_is_stale(layout: Layout, copy: Path, items: str = "genes") -> str | None:
    """Why a published file is not the study's present result."""
    source, status = origin_of(layout, copy, items)
    if not is_current(status, files=()):
        return OUTDATED
    return None if checksum(copy) == located(Status.load(status).wrote, status).get(source) else CHANGED


def outdated_results(
    layout: Layout, to_run: Collection[Path], sweeps: Collection[tuple[str, str]] | None
) -> list[Path]:
    """Those that are not current, or will not be once the jobs `to_run` have started.

    `sweeps` has each dataset and algorithm of the study, if the run includes the study's tables.
    """
    record, jobs = Record(layout), writers(layout)
    outdated = []
    for file in filter(record.is_ours, record.results()):
        kind, *names = file.relative_to(layout.root).parts
        job = jobs.get(file, layout.listing("choice") if kind == "choice" else None)
        if kind in MADE_BY:
            has_left = sweeps is not None and (names[0], file.name.removesuffix(".tsv.gz")) not in sweeps
            job = None if has_left or why_copy_is_stale(layout, file) else origin_of(layout, file)[1]
        if job is None or not is_current(job, files=(), to_run=to_run):
            outdated.append(file)
    return outdated


def withdraw(layout: Layout, files: Iterable[Path]) -> None:
    """They are kept until new ones replace them, in case the run does not get that far."""
    for file in files:
        kept = layout.outdated / file.relative_to(layout.root)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, kept)
        _remove_empty_folders(file, layout.root)


def drop_replaced(layout: Layout) -> None:
    for kept in [file for file in layout.outdated.rglob("*") if file.is_file()]:
        if (layout.root / kept.relative_to(layout.outdated)).exists():
            kept.unlink()
            _remove_empty_folders(kept, layout.work)


def is_from_python(layout: Layout) -> bool:
    """Whether the folder's result of `choose` was written by `save`, and not by the workflow."""
    with suppress(OSError, ValueError, AttributeError):
        return bool(read_json(layout.choice_provenance).get(FROM_PYTHON))
    return False


def copy_saved_result(layout: Layout) -> Path:
    """Copy it to a backup folder that `load` can open. The workflow could not make it again."""
    record = Record(layout)
    kept = layout.backups / f"{sha256(layout.manifest)[:8]}-saved"
    for file in filter(Path.is_file, {*record.results(), *record.written, *layout.statuses(), layout.manifest}):
        with atomic(kept / file.relative_to(layout.root)) as scratch:
            shutil.copyfile(file, scratch)
    return kept


def writers(layout: Layout) -> dict[Path, Path]:
    """The status of the job that wrote each file."""
    statuses = {path: Status.find(path) for path in layout.statuses()}
    return {file: path for path, status in statuses.items() if status for file in located(status.wrote, path)}


def _remove_empty_folders(file: Path, top: Path) -> None:
    with suppress(OSError):  # up to the first that still holds something
        for folder in file.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
