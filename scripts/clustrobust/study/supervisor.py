"""Running one job in a child process, so that a crash or an overrun becomes a status and not the study's end."""

import contextlib
import glob
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from clustrobust.study.status import Status

PROGRESS_SECONDS = 30
MAX_REASON = 1000


@dataclass(frozen=True)
class Order:
    """Everything about one job, as the planner hands it over."""

    title: str
    command: list[str]
    environment: dict[str, str]
    work: dict[str, Any]  # the fields of worker.Work
    status: str
    log: str
    products: list[str]  # files that exist only when the status is ok
    fingerprint: str
    requires: list[str]  # status files that must be ok; otherwise the job takes on their outcome
    refusal: str | None  # why the job is too large to start
    minutes: float
    memory_mb: int
    stop_file: str | None  # for a job whose failure stops the study: where to say why


def supervise(order: Order) -> int:
    """Run the job and record its status. An interrupt records nothing. Returns the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log = Path(order.log)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"{order.title}\n", encoding="utf-8")
    _remove_products(order)
    try:
        status = _without_running(order) or _run(order, log)
    except KeyboardInterrupt:
        _remove_products(order)
        return 128 + signal.SIGINT
    with log.open("a", encoding="utf-8") as stream:
        print(status.status, status.reason, file=stream)
    if not status.ok:
        _remove_products(order)
        if order.stop_file:
            Path(order.stop_file).write_text(status.reason, encoding="utf-8")
            return 1
    reason = " ".join(status.reason.split())[:MAX_REASON]
    replace(status, reason=reason, fingerprint=order.fingerprint).save(Path(order.status))
    return 0


def _without_running(order: Order) -> Status | None:
    for earlier in map(Status.load, order.requires):
        if not earlier.ok:
            return Status(earlier.status, earlier.reason)
    return Status("too_large", order.refusal) if order.refusal else None


def _run(order: Order, log: Path) -> Status:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, log.open("ab") as stream:
        answer = Path(scratch, "status.json")
        environment = os.environ | order.environment | {"TMPDIR": scratch}
        with subprocess.Popen(
            [*order.command, answer], stdin=subprocess.PIPE, stdout=stream, stderr=stream, env=environment, bufsize=0
        ) as child:
            try:
                _send(order.work, child)
                finished = _wait(child, order, log)
            finally:
                _kill(child)
        if answer.exists():
            status = Status.load(answer)
        elif finished:
            status = _crash(child.returncode, log)
        else:
            status = Status("timeout", f"Stopped at its time limit of {order.minutes:g} min. Raise limits.minutes.")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    usage = {
        "threads": order.work["threads"],
        "seconds": round(time.monotonic() - start, 2),
        "cpu_seconds": round(used.ru_utime + used.ru_stime, 2),
        "peak_mb": round(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6),
        "declared_mb": order.memory_mb,
    }
    return replace(status, usage=usage)


def _send(work: dict[str, Any], child: subprocess.Popen[bytes]) -> None:
    assert child.stdin is not None
    with contextlib.suppress(BrokenPipeError):  # it died on start-up, which its exit code tells
        child.stdin.write(json.dumps(work).encode() + b"\n")


def _wait(child: subprocess.Popen[bytes], order: Order, log: Path) -> bool:
    """Whether the child ended within its time limit."""
    parent, start, reports = os.getppid(), time.monotonic(), 1
    while (elapsed := time.monotonic() - start) < 60 * order.minutes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.2)
            return True
        if os.getppid() != parent:
            raise KeyboardInterrupt  # the workflow was killed, and its next run will redo this job
        if elapsed > reports * PROGRESS_SECONDS:
            reports += 1
            print(f"{order.title}, after {elapsed / 60:.1f} min: {_last_line(log)}", file=sys.stderr, flush=True)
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


def _remove_products(order: Order) -> None:
    for product in map(Path, order.products):
        for file in [product, *product.parent.glob(f".partial-*[0-9]-{glob.escape(product.name)}")]:
            file.unlink(missing_ok=True)
