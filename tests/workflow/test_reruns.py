"""What each kind of change re-runs, in a copy of the checkout that the tests edit."""

import os
import shutil
from contextlib import contextmanager

import pytest

from project import Project, copy_checkout, outputs, read_rows, write_matrix

pytestmark = pytest.mark.slow

SUMMARIES = {"write_tables", "draw_figures", "write_report"}
AGGREGATES = SUMMARIES | {"list_finished"}
NEW_METHOD = """
from clustrobust.algorithms.method import Method
from clustrobust.algorithms.stripe_width import width
from clustrobust._numba.cache import kernel
from clustrobust.runs import Run

METHOD = Method(
    label="Stripes", family="Test", setting="width", setting_label="Width", values=[2, 4],
    value_schema={"type": "integer"}, implementation="", citation="",
    memory_mb=lambda shape: 1, cpu_seconds=lambda shape: 1,
)


@kernel
def stripe(row, value):
    return row // width(value)


def sweep(task):
    for value in task.values:
        yield Run.from_labels(f"width={value}", [stripe(row, value) for row in range(len(task.matrix))])
"""
CALLEE = "from clustrobust._numba.cache import kernel\n\n\n@kernel\ndef width(value):\n    return {} * value\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("checkout"))
    project = Project(folder, folder, algorithms=["kmeans", "ward"])
    project.add_command("blocks")
    project.generate_datasets("one")
    project.run()
    return project


@contextmanager
def appended(path, text="\n# an edit\n"):
    original = path.read_bytes()
    path.write_bytes(original + text.encode())
    yield
    path.write_bytes(original)


def jobs_of(*algorithms):
    return {f"{rule} one {algorithm}" for rule in ("sweep", "assess") for algorithm in algorithms} | AGGREGATES


def library(project):
    return project.folder / "scripts" / "clustrobust"


def test_a_second_run_does_nothing_even_after_touching_code_and_data(project):
    for file in [*(project.folder / "scripts").rglob("*.py"), *project.folder.glob("*.tsv")]:
        os.utime(file)
    assert "Nothing to be done" in project.run()


def test_a_moved_folder_is_up_to_date(project, tmp_path):
    moved = shutil.copytree(project.folder, tmp_path / "moved")
    assert Project(moved, moved, **project.config).planned() == set()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("algorithms/kmeans/sweep.py", jobs_of("kmeans")),
        ("algorithms/qt/sweep.py", set()),
        ("algorithms/hierarchical/sweep.py", jobs_of("ward")),
        ("algorithms/running.py", jobs_of("kmeans", "ward", "blocks")),
        ("metrics/pairs.py", {f"assess one {name}" for name in ("kmeans", "ward", "blocks")} | AGGREGATES),
        ("report/page/build.py", {"write_report"}),
        ("jobs/supervisor.py", set()),
    ],
)
def test_an_edit_reruns_what_imports_it(project, file, expected):
    with appended(library(project) / file):
        assert project.planned() == expected


@pytest.mark.parametrize(
    ("file", "edit"), [("__init__.py", '__version__ = "9.9"\n'), ("store/layout.py", 'NEW = "new.tsv"\n')]
)
def test_a_new_version_or_path_reruns_the_tables_and_no_sweep(project, file, edit):
    with appended(library(project) / file, edit):
        planned = project.planned()
    assert "write_tables" in planned
    assert not [job for job in planned if job.startswith(("prepare", "sweep", "assess"))]


def test_an_edit_to_a_template_reruns_the_report(project):
    with appended(next((library(project) / "report" / "page" / "templates").iterdir()), "\n"):
        assert project.planned() == {"write_report"}


def test_an_edit_to_a_plugins_script_reruns_it(project):
    with appended(project.folder / "blocks.py"):
        assert project.planned() == jobs_of("blocks")


def test_changed_data_rerun_the_dataset(project):
    with appended(project.folder / "matrix0.tsv", "\n"):
        assert project.planned() >= {"prepare one"} | jobs_of("kmeans", "ward", "blocks")


def test_a_changed_setting_reruns_one_algorithm_even_without_snakemakes_records(project, monkeypatch):
    monkeypatch.setitem(project.config["settings"], "ward", {"values": [3, 4]})
    assert project.planned() == jobs_of("ward")
    records = (project.folder / ".snakemake").rename(project.folder / "records")
    assert project.planned() == jobs_of("ward")
    shutil.rmtree(project.folder / ".snakemake")
    records.rename(project.folder / ".snakemake")


def test_new_limits_rerun_nothing(project, monkeypatch):
    monkeypatch.setitem(project.config, "limits", {"minutes": 999, "edges": 10**9})
    assert project.planned("--resources", "mem_mb=3000") == set()


def test_a_new_dataset_runs_only_itself_and_the_aggregates(project):
    shutil.copy(project.folder / "matrix0.tsv", project.folder / "two.tsv")
    with appended(project.folder / "sheet.tsv", "two\ttwo.tsv\t0.8\r\n"):
        planned = project.planned()
    assert {job for job in planned if " two" not in job} == AGGREGATES | {"check_datasets"}
    assert "sweep two ward" in planned


def test_deleted_memberships_are_made_again(project):
    before = outputs(project.results)
    (project.results / "memberships" / "one" / "blocks.tsv.gz").unlink()
    assert project.planned() == {"publish memberships one blocks.tsv.gz"} | SUMMARIES
    project.run()
    assert outputs(project.results) == before


@pytest.mark.parametrize(
    "names",
    [
        ["work/one/sweep/blocks.npz", "work/one/assess/kmeans.json", "items/one/ward.tsv.gz"],
        ["work/finished.algorithms.json", "tables/runs.tsv"],
    ],
)
def test_files_that_were_cut_off_are_made_again(project, names):
    before, files = outputs(project.results), [project.results / name for name in names]
    for file in files:
        aged = file.stat()
        file.write_bytes(file.read_bytes()[:100])
        os.utime(file, ns=(aged.st_atime_ns, aged.st_mtime_ns))
    output = project.run()
    for file in files:
        assert f"{file} is damaged or was changed, so it is made again" in output
        assert file.stat().st_size > 100
    assert outputs(project.results) == before


def test_a_result_of_other_data_is_redone_though_all_files_are_of_one_age(tmp_path):
    project, fresh = Project(tmp_path / "copied"), Project(tmp_path / "fresh")
    for each in (project, fresh):
        each.config |= {"algorithms": ["kmeans", "ward"], "graph": {"enabled": False}}
        each.generate_datasets("one")
    project.run("write_tables")
    for each in (project, fresh):
        write_matrix(each.folder / "matrix0.tsv", seed=5)
    project.run("results/sheet/memberships/one/ward.tsv.gz")
    shutil.rmtree(project.folder / ".snakemake")
    for file in project.folder.rglob("*"):
        os.utime(file, (1e9, 1e9))
    for each in (project, fresh):
        each.run("write_tables")
    assert outputs(project.results) == outputs(fresh.results)


def test_a_new_built_in_runs_alone_and_an_edit_to_a_compiled_callee_changes_its_output(project):
    algorithms = library(project) / "algorithms"
    (algorithms / "stripes.py").write_text(NEW_METHOD)
    project.config["algorithms"].append("stripes")
    with appended(algorithms / "registry.py", 'MODULES["stripes"] = "clustrobust.algorithms.stripes"\n'):
        for factor in (1, 5):
            (algorithms / "stripe_width.py").write_text(CALLEE.format(factor))
            assert project.planned() == jobs_of("stripes")
            project.run("write_tables")
            rows = read_rows(project.results / "memberships" / "one" / "stripes.tsv.gz")
            assert sum(row["width=2"] == "1" for row in rows) == 2 * factor
