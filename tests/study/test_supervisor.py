import signal
import sys

import pytest

from clustrobust.folder.access import recorded_write_fault
from clustrobust.folder.layout import Layout
from clustrobust.folder.status import Status
from clustrobust.study import supervisor
from support import ROOT

STEP = """
import time
from pathlib import Path
from clustrobust.errors import NotApplicableError
from clustrobust.study.worker import progress, serve

def step(product: Path):
    product.write_text("made")
    {}

serve(step)
"""


@pytest.fixture
def supervise(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "scripts"))
    (tmp_path / "work").mkdir()
    product, handler = tmp_path / "product.txt", signal.getsignal(signal.SIGTERM)

    def run(body, code=0, **options):
        command = [sys.executable, "-c", STEP.format(body), f"--product={product}"]
        job = supervisor.Job(
            command, "one: slow", tmp_path, tmp_path / "status.json", tmp_path / "log", writes=[product], **options
        )
        assert supervisor.supervise(job) == code
        return Status.find(job.status), product.read_text() if product.exists() else None

    yield run
    signal.signal(signal.SIGTERM, handler)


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
def test_an_output_is_empty_unless_the_job_is_ok(supervise, body, status, reason):
    found, content = supervise(body)
    assert (found.status, content) == (status, "made" if status == "ok" else "")
    assert reason in found.reason


def test_a_job_takes_on_the_failure_of_one_that_it_needs(supervise, tmp_path):
    Status("timeout", "too slow").save(tmp_path / "earlier.json")
    found, content = supervise("return {}", reads=[tmp_path / "earlier.json"])
    assert (found.status, found.reason, content) == ("timeout", "too slow", "")


@pytest.mark.parametrize("changed", ["input.txt", "product.txt"])
def test_a_status_knows_the_content_of_what_was_read_and_written(supervise, tmp_path, changed):
    (tmp_path / "input.txt").write_text("given")
    found, _ = supervise("return {}", reads=[tmp_path / "input.txt"])
    assert found.files_are_unchanged(tmp_path / "status.json")
    (tmp_path / changed).write_text("other")
    assert not found.files_are_unchanged(tmp_path / "status.json")


@pytest.mark.parametrize("body", ["raise MemoryError", "import os; os.kill(os.getpid(), 9)"])
def test_on_a_cluster_a_job_that_runs_out_of_memory_is_recorded_only_at_its_second_attempt(supervise, body):
    assert supervise(body, attempt=1, code=1) == (None, None)
    assert "memory" in supervise(body, attempt=2)[0].reason


def test_the_third_attempt_records_the_loss_without_running(supervise):
    found, content = supervise("return {}", attempt=3)
    assert (found.status, found.reason, content) == ("failed", supervisor.LOST, "")


def test_a_full_disk_is_not_recorded_as_the_jobs_failure(supervise, tmp_path):
    assert supervise("raise OSError(28, 'No space left on device')", code=1) == (None, None)
    assert "No space left on device). Make room" in recorded_write_fault(Layout(tmp_path))


def test_a_status_that_was_altered_is_no_status(tmp_path):
    path = tmp_path / "status.json"
    Status("ok", facts={"robustness": 0.25, 3: (float("nan"), "é")}).save(path)
    assert Status.find(path).facts["robustness"] == 0.25
    path.write_text(path.read_text().replace("0.25", "0.35"))
    assert Status.find(path) is None


def test_a_long_job_shows_its_latest_progress(supervise, monkeypatch, capsys):
    monkeypatch.setattr(supervisor, "PROGRESS_SECONDS", 0.01)
    supervise("progress('3 of 10'); time.sleep(2)")
    assert "min: 3 of 10" in capsys.readouterr().err
