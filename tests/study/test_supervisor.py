import signal
import sys

import pytest

from clustrobust.study import supervisor
from clustrobust.study.status import Status
from support import ROOT

STEP = """
import pathlib, time
from clustrobust.errors import NotApplicableError
from clustrobust.study.worker import progress, serve

def step(work):
    work.path("product").write_text("made")
    {}

serve(step)
"""


def supervise(folder, body):
    product = folder / "product.txt"
    order = supervisor.Order(
        title="one: slow",
        command=[sys.executable, "-c", STEP.format(body)],
        environment={"PYTHONPATH": str(ROOT / "scripts")},
        work={"params": {}, "context": {"product": str(product)}, "upstream": {}, "threads": 1},
        status=str(folder / "status.json"),
        log=str(folder / "log"),
        products=[str(product)],
        fingerprint="",
        requires=[],
        refusal=None,
        minutes=5,
        memory_mb=300,
        stop_file=None,
    )
    handler = signal.getsignal(signal.SIGTERM)
    assert supervisor.supervise(order) == 0
    signal.signal(signal.SIGTERM, handler)
    return Status.load(order.status), product.exists()


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ("return {}", "ok", ""),
        ("1 / 0", "failed", "ZeroDivisionError"),
        ("raise SystemExit(0)", "failed", "exit code 0"),
        ("raise MemoryError", "too_large", "Out of memory"),
        ("raise NotApplicableError('too few')", "skipped", "too few"),
    ],
)
def test_a_product_survives_only_an_ok_job(tmp_path, body, status, reason):
    found, kept = supervise(tmp_path, body)
    assert (found.status, kept) == (status, status == "ok")
    assert reason in found.reason


def test_a_long_job_shows_its_latest_progress(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(supervisor, "PROGRESS_SECONDS", 0.01)
    supervise(tmp_path, "progress('3 of 10'); time.sleep(2); return {}")
    assert "min: 3 of 10" in capsys.readouterr().err
