import signal

import numpy.random  # noqa: F401 (so that a job inherits it)
import pytest
import scipy

from clustrobust.files import read_json
from clustrobust.jobs import supervisor
from clustrobust.store.freshness import has_same_sources, is_current
from clustrobust.store.layout import Layout
from clustrobust.store.lock import recorded_write_fault
from clustrobust.store.status import Status
from clustrobust.tables.provenance import write_provenance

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
def supervise(tmp_path):
    (tmp_path / "work").mkdir()
    product, handler = tmp_path / "product.txt", signal.getsignal(signal.SIGTERM)

    def run(body, code=0, **options):
        (script := tmp_path / "step.py").write_text(STEP.format(body))
        files = {"results": tmp_path, "status": tmp_path / "status.json", "log": tmp_path / "log", "writes": [product]}
        job = supervisor.Job(str(script), [f"--product={product}", "--unused=1"], "one: slow", **files, **options)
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
    found, content = supervise("return {}", requires=[tmp_path / "earlier.json"])
    assert (found.status, found.reason, content) == ("timeout", "too slow", "")
    for role in ("gathers", "reads"):  # a file's suffix has no say
        assert supervise("return {}", **{role: [tmp_path / "earlier.json"]})[0].ok


@pytest.mark.parametrize("changed", ["input.txt", "product.txt"])
def test_a_status_knows_the_content_of_what_was_read_and_written(supervise, tmp_path, changed):
    (tmp_path / "input.txt").write_text("given")
    supervise("return {}", reads=[tmp_path / "input.txt"])
    assert is_current(tmp_path / "status.json")
    (tmp_path / changed).write_text("other")
    assert not is_current(tmp_path / "status.json")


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
    Status("ok", metadata={"robustness": 0.25, 3: (float("nan"), "é")}).save(path)
    assert Status.find(path).metadata["robustness"] == 0.25
    path.write_text(path.read_text().replace("0.25", "0.35"))
    assert Status.find(path) is None


def test_a_long_job_shows_its_latest_progress(supervise, monkeypatch, capsys):
    monkeypatch.setattr(supervisor, "PROGRESS_SECONDS", 0.01)
    supervise("progress('3 of 10'); time.sleep(2)")
    assert "min: 3 of 10" in capsys.readouterr().err


def test_a_source_that_is_edited_while_it_is_read_gives_no_result_and_is_read_again(supervise, tmp_path):
    (source := tmp_path / "mine.tsv").write_text("before")
    assert supervise("return {}", sources=[source])[0].ok
    assert has_same_sources(tmp_path / "status.json", [source])
    found, content = supervise(f"Path({str(source)!r}).write_text('after')", sources=[source])
    assert (found.status, content) == ("failed", "")
    assert "mine.tsv was changed while it was being read" in found.reason
    for text in ("after", "before"):
        source.write_text(text)
        assert not has_same_sources(tmp_path / "status.json", [source])


def test_a_job_records_the_versions_in_its_own_environment(supervise, tmp_path):
    (tmp_path / "numpy-0.1.dist-info").mkdir()  # beside the script, and so first on the job's path
    (tmp_path / "numpy-0.1.dist-info" / "METADATA").write_text("Name: numpy\nVersion: 0.1\n")
    other, _ = supervise("return {}")
    assert (other.versions["numpy"], other.versions["scipy"]) == ("0.1", scipy.__version__)
    write_provenance(tmp_path / "p.json", [other, Status("ok", versions={"numpy": "0.2"})], {"seed": 1}, [], "9.27")
    assert read_json(tmp_path / "p.json")["versions"].items() >= {"numpy": "0.1, 0.2", "snakemake": "9.27"}.items()


def test_forked_jobs_do_not_share_random_numbers(supervise):
    first, second = (supervise("import numpy; return {'drawn': numpy.random.rand()}")[0].metadata for _ in range(2))
    assert first != second


def test_a_job_is_stopped_over_the_cap_but_not_merely_over_its_own_figure(supervise):
    limits = {"memory_mb": 100, "memory_cap_mb": 1000}
    greedy, _ = supervise("held = b'x' * 1100 * 10**6; time.sleep(100)", **limits)
    tolerated, _ = supervise("held = b'x' * 300 * 10**6; time.sleep(0.5)", **limits)
    assert (greedy.status, tolerated.status) == ("too_large", "ok")
    assert "may use 1000 MB. Raise --memory-mb" in greedy.reason
