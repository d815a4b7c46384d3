"""Whether a job's result is current or stale. The workflow, `load`, `export` and the report all ask here."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from clustrobust.files import checksum
from clustrobust.store.status import Status, located


def is_current(status_path: Path, files: Collection[Path] | None = None, to_run: Collection[Path] = ()) -> bool:
    """Whether a job has ended, no job that it rests on has started again since, and its files are as it left them.

    A reader names the `files` that it needs; by default they are all that the job read or wrote. `to_run` has the
    statuses of jobs that are about to start.
    """
    status = Status.find(status_path)
    if status is None or status_path in to_run:
        return False
    for earlier, sha256 in _earlier_jobs(status_path):
        # A job removes its status as it starts. If the whole folder is gone, it was deleted to save room.
        if earlier in to_run or (checksum(earlier) != sha256 and earlier.parent.exists()):
            return False
    recorded = located(status.after | status.read | status.wrote, status_path)
    return all(checksum(file) == sha256 for file, sha256 in recorded.items() if files is None or file in files)


def jobs_behind(status_path: Path) -> dict[Path, Status]:
    """The job and all that it rests on, directly or not, as far as they have a status."""
    paths = [status_path, *(path for path, _ in _earlier_jobs(status_path))]
    return {path: status for path in paths if (status := Status.find(path))}


def has_same_sources(status_path: Path, files: Sequence[Path]) -> bool:
    """Whether the user's `files` hold what the job read. One that has only been moved or deleted has not changed."""
    recorded = Status.load(status_path).sources
    return len(files) == len(recorded) and all(
        checksum(file) == source["sha256"] or (not file.exists() and file.resolve() in _places(source, status_path))
        for file, source in zip(files, recorded, strict=True)
    )


def changed_sources(status_path: Path) -> list[Path]:
    """The user's files behind a result that are still there, and no longer hold what was read."""
    changed = []
    for path, status in jobs_behind(status_path).items():
        for source in status.sources:
            file = next(filter(Path.is_file, _places(source, path)), None)
            if file and checksum(file) != source["sha256"]:
                changed.append(file)
    return list(dict.fromkeys(changed))


def _places(source: dict[str, Any], status_path: Path) -> list[Path]:
    return [(status_path.parent / source["relative"]).resolve(), Path(source["absolute"])]


def _earlier_jobs(status_path: Path) -> Iterator[tuple[Path, str | None]]:
    """The status of each job that this one rests on, and the checksum that it had when it was read."""
    waiting, seen = [status_path], set()
    while waiting:
        path = waiting.pop()
        status = Status.find(path)
        for earlier, sha256 in located(status.after if status else {}, path).items():
            yield earlier, sha256
            if earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
