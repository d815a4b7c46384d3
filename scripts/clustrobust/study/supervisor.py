"""Running one job in a child process, so that a crash or an overrun becomes a status and not the study's end."""

import contextlib
import glob
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from clustrobust.folder.status import Status, checksums
from clustrobust.installation import CACHE, ONE_THREAD
from clustrobust.study.worker import ANSWER

WORKFLOW = "CLUSTROBUST_WORKFLOW"  # the environment variable that holds the id of Snakemake's process
PROGRESS_SECONDS = 30
MAX_REASON = 1000


@dataclass(frozen=True)
class Job:
    """The options of scripts/supervise.py, which describes them."""

    command: Sequence[str | Path]
    title: str
    status: Path
    log: Path
    reads: Sequence[Path] = ()
    writes: Sequence[Path] = ()
    fingerprint: str = ""
    minutes: float = 60
    threads: int = 1
    memory_mb: int = 0
    refusal: str | None = None
    stop_file: Path | None = None


def supervise(job: Job) -> int:
    """Run the job and record its status. An interrupt records nothing. Returns the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    job.log.parent.mkdir(parents=True, exist_ok=True)
    job.log.write_text(f"{job.title}\n", encoding="utf-8")
    _remove([job.status, *job.writes])
    read = checksums(job.reads, job.status)
    try:
        status = _without_running(job) or _run(job)
    except KeyboardInterrupt:
        _remove(job.writes)
        return 128 + signal.SIGINT
    with job.log.open("a", encoding="utf-8") as stream:
        print(status.status, status.reason, file=stream)
    if WORKFLOW not in os.environ:
        print(f"{job.title}: {status.status}", status.reason, file=sys.stderr)
    if not status.ok:
        _remove(job.writes)
        if job.stop_file:
            job.stop_file.write_text(status.reason, encoding="utf-8")
            return 1
        for file in job.writes:  # Snakemake goes on only if every output exists
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
    written = checksums([*job.writes, *map(Path, status.facts.pop("also_wrote", []))], job.status)
    reason = " ".join(status.reason.split())[:MAX_REASON]
    replace(status, reason=reason, fingerprint=job.fingerprint, files=read | written).save(job.status)
    return 0


def _without_running(job: Job) -> Status | None:
    """A job takes on the outcome of an earlier one that has no result, unless it is there to gather such outcomes."""
    if job.stop_file is None:
        for earlier in (Status.load(file) for file in job.reads if file.suffix == ".json"):
            if not earlier.ok:
                return Status(earlier.status, earlier.reason)
    return Status("too_large", job.refusal) if job.refusal else None


def _run(job: Job) -> Status:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, job.log.open("ab") as log:
        answer = Path(scratch, "status.json")
        environment = os.environ | ONE_THREAD | {ANSWER: str(answer), "TMPDIR": scratch}
        # For a plug-in's own kernels: numba's cache misses an edit to a callee in another file.
        environment["NUMBA_CACHE_DIR"] = str(CACHE / "numba" / job.fingerprint)
        with subprocess.Popen(job.command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment) as child:
            try:
                finished = _wait(child, job)
            finally:
                _kill(child)
        if answer.exists():
            status = Status.load(answer)
        elif finished:
            status = _crash(child.returncode, job.log)
        else:
            status = Status("timeout", f"Stopped at its time limit of {job.minutes:g} min. Raise limits.minutes.")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    usage = {
        "threads": job.threads,
        "seconds": round(time.monotonic() - start, 2),
        "cpu_seconds": round(used.ru_utime + used.ru_stime, 2),
        "peak_mb": round(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6),
        "declared_mb": job.memory_mb,
    }
    return replace(status, usage=usage)


def _wait(child: subprocess.Popen[bytes], job: Job) -> bool:
    """Whether the child ended within its time limit."""
    watched, start, reports = _is_under_workflow(), time.monotonic(), 1
    while (elapsed := time.monotonic() - start) < 60 * job.minutes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.2)
            return True
        if watched and not _is_under_workflow():
            raise KeyboardInterrupt  # the workflow was killed, and its next run will redo this job
        if elapsed > reports * PROGRESS_SECONDS:
            reports += 1
            over_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
            print(f"{over_bar}{job.title}, after {elapsed / 60:.1f} min: {_last_line(job.log)}", file=sys.stderr)
    return False


def _is_under_workflow() -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(str(parent.pid) == os.environ.get(WORKFLOW) for parent in psutil.Process().parents())
    return False


def _kill(child: subprocess.Popen[bytes]) -> None:
    if child.poll() is None:
        root = psutil.Process(child.pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def _crash(code: int, log: Path) -> Status:
    if code >= 0:
        return Status("failed", f"Ended with exit code {code}: {_last_line(log)}")
    time.sleep(1)  # if the whole run is being stopped, this process is next, and must record nothing
    hint = " The system may have run out of memory." if -code == signal.SIGKILL else ""
    return Status("failed", f"Crashed with {signal.Signals(-code).name}.{hint}")


def _last_line(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - MAX_REASON))
        return stream.read().decode(errors="replace").strip().rpartition("\n")[2]


def _remove(files: Sequence[Path]) -> None:
    for file in files:
        for found in [file, *file.parent.glob(f".partial-*[0-9]-{glob.escape(file.name)}")]:
            found.unlink(missing_ok=True)
