"""Crashes, overruns, unreadable data and kills."""

import os
import re
import signal

import pytest

from clustrobust._utils.machine import usable_memory_mb
from project import Project, has_ended, outputs, wait_for, write_matrix

pytestmark = pytest.mark.slow


def test_failures_are_recorded_the_rest_completes_and_a_retry_does_just_those(tmp_path):
    project = Project(tmp_path)
    for name in ("fine", "raise", "crash", "hang"):
        project.add_command(name)
        pid_file = project.set_mood(name, name)
    project.config["limits"] = {"minutes_by_algorithm": {"hang": 0.1}}
    write_matrix(tmp_path / "good.tsv")
    (tmp_path / "page.tsv").write_text("<html>Sign in</html>\n")
    project.list_datasets(("good", "good.tsv", 0.8), ("page", "page.tsv", ""), ("absent", "absent.tsv", ""))

    output = project.run()

    rows = {row["algorithm"]: row for row in project.table("robustness") if row["dataset"] == "good"}
    assert [row["status"] for row in rows.values()] == ["ok", "failed", "failed", "timeout"]
    assert "the licence server is down" in rows["raise"]["reason"]
    assert "SIGSEGV" in rows["crash"]["reason"]
    assert has_ended(pid_file)
    assert [row["robustness"] != "" for row in rows.values()] == [True, False, False, False]
    assert [row["datasets"] for row in project.table("summary")] == ["1", "0", "0", "0"]
    assert [row["status"] for row in project.table("datasets")] == ["ok", "failed", "failed"]
    assert [file.name for file in (project.results / "memberships").rglob("*.gz")] == ["fine.tsv.gz"]
    assert "1 of 3" in (project.results / "report.html").read_text()
    ending = output[output.index("No result for") :]
    assert all(text in ending for text in ("good: hang [timeout]", "page.tsv", "absent.tsv", "retry_failed"))
    assert project.planned() == set()

    for name in ("raise", "crash", "hang"):
        project.set_mood(name, "fine")
    del project.config["limits"]
    retried = project.planned("--config", "retry_failed=true")
    assert {job for job in retried if job.startswith("sweep good")} == {
        f"sweep good {name}" for name in ("raise", "crash", "hang")
    }
    assert "prepare good" not in retried
    project.run("write_tables", "--config", "retry_failed=true")
    assert {status for (dataset, _), status in project.statuses().items() if dataset == "good"} == {"ok"}


def test_limits_on_memory_and_edges_fail_only_what_exceeds_them(tmp_path):
    project = Project(tmp_path, algorithms=["paraclique"], limits={"edges": 10})
    project.add_command("small")
    project.add_command("greedy")
    project.config["settings"]["greedy"]["memory_mb"] = 5000
    project.generate_datasets("one")
    project.run("write_tables", "--resources", "mem_mb=2000")
    paraclique, small, greedy = project.table("robustness")
    assert [row["status"] for row in (paraclique, small, greedy)] == ["too_large", "ok", "too_large"]
    assert "limits.edges" in paraclique["reason"]
    assert "Needs 53" in greedy["reason"]

    project.config["limits"] = {"items": 99}
    project.run("write_tables", "--config", "retry_failed=true")
    assert ["limits.items" in row["reason"] for row in project.table("robustness")] == [True, False, True]


def test_plugins_that_pass_the_cap_together_do_not_both_go_on(tmp_path):
    project = Project(tmp_path)
    for name in ("first", "second"):
        project.add_command(name)
        project.config["settings"][name]["values"] = [10]
        project.set_mood(name, "take 750 5")
    project.generate_datasets("one")
    project.run("write_tables", "--resources", "mem_mb=1300")
    assert "too_large" in project.statuses().values()
    assert any("may use 1300 MB. Raise --memory-mb" in row["reason"] for row in project.table("robustness"))


def test_jobs_together_never_ask_for_more_than_physical_memory(tmp_path):
    project = Project(tmp_path)
    project.add_command("greedy")
    total_mb = usable_memory_mb()
    project.config["settings"]["greedy"]["memory_mb"] = total_mb
    project.generate_datasets("one")
    output = project.run("write_tables", "--verbose", cores=16)
    assert project.statuses() == {("one", "greedy"): "too_large"}
    assert re.search(f"Provided resources: mem_mb=.*{int(0.9 * total_mb)}", output)
    assert "Submitting maximum" not in output  # the rate limiter, whose polling would take a core


def test_no_usable_dataset_is_an_error(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "words.tsv").write_text("id\ta\tb\tc\n" + "g\t1\t2\t3\n" * 20 + "h\t1\toops\t3\n")
    project.list_datasets(("words", "words.tsv", ""))
    output = project.run(fails=True)
    assert "no dataset is usable" in output
    assert "oops" in output
    assert "Traceback" not in output
    assert not (project.results / "tables" / "robustness.tsv").exists()


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = two_commands(tmp_path_factory.mktemp("undisturbed"))
    project.run("write_tables", cores=1)
    return outputs(project.results)


def two_commands(folder):
    project = Project(folder)
    project.add_command("quick")
    project.add_command("slow")
    project.generate_datasets("one")
    return project


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGKILL), (os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)]
)
def test_a_killed_run_resumes_to_the_same_tables(tmp_path, undisturbed, send, number):
    project = two_commands(tmp_path)
    pid_file = project.set_mood("slow", "hang")
    process = project.start("write_tables")
    wait_for(lambda: pid_file.exists() and pid_file.read_text())
    if send is os.kill:
        assert "another run is writing" in project.run("write_tables", fails=True)
    send(process.pid, number)
    process.communicate(timeout=60)
    wait_for(lambda: has_ended(pid_file))
    assert not (project.results / "work" / "one" / "sweep" / "slow.json").exists()

    project.set_mood("slow", "fine")
    project.run("write_tables")
    assert outputs(project.results) == undisturbed
