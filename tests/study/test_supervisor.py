import signal
import sys

import pytest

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
    product, handler = tmp_path / "product.txt", signal.getsignal(signal.SIGTERM)

    def run(body, **options):
        command = [sys.executable, "-c", STEP.format(body), f"--product={product}"]
        job = supervisor.Job(
            command, "one: slow", tmp_path / "status.json", tmp_path / "log", writes=[product], **options
        )
        assert supervisor.supervise(job) == 0
        return Status.load(job.status), product.read_text()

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


def test_a_long_job_shows_its_latest_progress(supervise, monkeypatch, capsys):
    monkeypatch.setattr(supervisor, "PROGRESS_SECONDS", 0.01)
    supervise("progress('3 of 10'); time.sleep(2)")
    assert "min: 3 of 10" in capsys.readouterr().err
