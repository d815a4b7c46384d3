"""Checking a folder's files against what its jobs recorded."""

import glob
from collections.abc import Iterable
from pathlib import Path

from clustrobust.files import checksum
from clustrobust.folder.catalogue import COLUMNS
from clustrobust.folder.layout import Layout, key
from clustrobust.folder.status import Status, located

MADE_BY = {"memberships": "sweep", "items": "assess"}
CHANGED = "has changed since the study wrote it"
OUTDATED = "comes from data or settings that have since been replaced"


def working_files(layout: Layout, kind: str, dataset: str, algorithm: str) -> tuple[Path, Path]:
    """The table as its job left it, which is empty after a failure, and that job's status."""
    status = layout.status(MADE_BY[kind], key(dataset), key(algorithm))
    return status.with_suffix(".tsv.gz"), status


def statuses_of(layout: Layout, dataset_key: str | None = None) -> list[Path]:
    """The status files of one dataset's jobs, or else of all jobs."""
    folder = glob.escape(dataset_key) if dataset_key else "*"
    patterns = [f"{folder}/[!.]*.json", f"{folder}/*/[!.]*.json"]
    own = [file for pattern in patterns for file in sorted(layout.work.glob(pattern))]
    return own if dataset_key else [*own, *study_statuses(layout)]


def study_statuses(layout: Layout) -> list[Path]:
    """The status files of the jobs that gather all datasets."""
    return [file for pattern in ("[!.]*.status.json", "finished.*.json") for file in sorted(layout.work.glob(pattern))]


def written_files(statuses: Iterable[Path]) -> dict[Path, str | None]:
    """Each file that those jobs wrote, and its SHA-256 at the time."""
    found = {path: Status.find(path) for path in statuses}
    return {file: sha256 for path, job in found.items() if job for file, sha256 in located(job.wrote, path).items()}


def is_as_recorded(file: Path, status_path: Path) -> bool:
    """Whether a file beside a job's status is what that job wrote. True if there is no record to tell by."""
    status = Status.find(status_path)
    return status is None or status.wrote.get(file.name) in (checksum(file), None)


def is_outdated(status_path: Path) -> bool:
    """Whether a job that this one rests on, directly or not, has run again since. Its status then differs."""
    waiting, seen = [status_path], set()
    while waiting:
        path = waiting.pop()
        status = Status.find(path)
        for earlier, sha256 in located(status.read if status else {}, path).items():
            if earlier.suffix == ".json" and checksum(earlier) not in (sha256, None):
                return True
            if earlier.suffix == ".json" and earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
    return False


def is_current(status_path: Path) -> bool:
    """Whether a job has run, its files are as it left them, and nothing that it rests on has run again."""
    status = Status.find(status_path)
    return bool(status and status.wrote and status.files_are_unchanged(status_path)) and not is_outdated(status_path)


def has_records(layout: Layout, dataset: str, algorithm: str) -> bool:
    """False in a folder of format 1, and in one without its work/."""
    jobs = (layout.status("prepare", key(dataset)), layout.status("sweep", key(dataset), key(algorithm)))
    return bool(written_files(jobs))


def flaw_of_copy(layout: Layout, kind: str, dataset: str, algorithm: str) -> str | None:
    """Why a membership or item file is not the study's present result."""
    table, status = working_files(layout, kind, dataset, algorithm)
    recorded = Status.find(status)
    if recorded is None or not recorded.ok or not recorded.wrote or is_outdated(status):
        return OUTDATED
    same = checksum(layout.published(kind, dataset, algorithm)) == recorded.wrote.get(table.name)
    return None if same else "is not the study's latest result"


def flaws_of_tables(layout: Layout) -> dict[Path, str]:
    """Why a table is not the study's present result, for each that is not."""
    flaws: dict[Path, str] = {}
    tables = set(layout.tables(COLUMNS))
    for status in study_statuses(layout):
        written = {file: sha256 for file, sha256 in written_files([status]).items() if file in tables}
        if written and is_outdated(status):
            flaws |= dict.fromkeys(written, OUTDATED)
        else:
            flaws |= {file: CHANGED for file, sha256 in written.items() if checksum(file) not in (sha256, None)}
    return flaws


def changed_source(layout: Layout, dataset: str) -> Path | None:
    """The dataset's own file, if it is still there and no longer holds what was clustered."""
    path = layout.status("prepare", key(dataset))
    facts = status.facts if (status := Status.find(path)) else {}
    source = (path.parent / facts.get("file", "")).resolve()
    return source if checksum(source) not in (facts.get("sha256"), None) else None
