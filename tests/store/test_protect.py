"""Freshness, protection and withdrawal, on a folder whose jobs are only played."""

import shutil

import pytest

from clustrobust.errors import InputError
from clustrobust.store.freshness import changed_sources, has_same_sources, is_current
from clustrobust.store.layout import Layout
from clustrobust.store.protect import Record, reserved_paths
from clustrobust.store.publish import CHANGED, OUTDATED, drop_replaced, outdated_results, why_copy_is_stale, withdraw
from clustrobust.store.status import Status, checksums, source_record


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def play(status, wrote, after=(), sources=()):
    for file, text in wrote.items():
        write(file, text)
    status.parent.mkdir(parents=True, exist_ok=True)
    recorded = [source_record(file, status) for file in sources]
    Status("ok", sources=recorded, after=checksums(after, status), wrote=checksums(wrote, status)).save(status)
    return status


class Study:
    def __init__(self, folder):
        layout = self.layout = Layout(folder / "results")
        self.data, self.table = write(folder / "a.tsv", "data"), layout.table("robustness")
        self.prepared = play(layout.status("prepare", "a"), {layout.expression("a"): "matrix"}, sources=[self.data])
        self.swept = layout.status("sweep", "a", "ward")
        play(self.swept, {self.swept.with_suffix(".tsv.gz"): "clusters"}, [self.prepared])
        self.copy = write(layout.memberships("a", "ward"), "clusters")
        self.tabulated = play(layout.study_status("write_tables"), {self.table: "scores"}, [self.swept])
        self.start()
        Record(layout).save()

    def start(self):
        """As a run does, and as it stays after kill -9."""
        record = Record(self.layout, reserved_paths(self.layout, ["a"], ["ward"]))
        record.refuse_others()
        record.back_up_others()
        record.save()

    def backups(self):
        return sorted(file.read_text() for file in self.layout.backups.glob("*"))


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def test_a_result_is_current_until_a_job_behind_it_starts_again(study):
    assert is_current(study.tabulated) and why_copy_is_stale(study.layout, study.copy) is None
    assert not is_current(study.tabulated, to_run=[study.prepared])
    study.prepared.unlink()  # as when it is interrupted
    assert not is_current(study.tabulated, files=())
    assert why_copy_is_stale(study.layout, study.copy) == OUTDATED
    play(study.prepared, {study.layout.expression("a"): "another matrix"})
    assert not is_current(study.tabulated, files=())


def test_working_files_that_were_deleted_outdate_only_those_who_need_them(study):
    shutil.rmtree(study.layout.work / "a")
    assert is_current(study.tabulated, [study.table])
    assert not is_current(study.tabulated)


def test_a_source_counts_by_its_content_wherever_it_is(study, tmp_path):
    moved = study.data.rename(tmp_path / "b.tsv")
    assert [has_same_sources(study.prepared, [file]) for file in (moved, study.data)] == [True, True]
    assert not has_same_sources(study.prepared, [tmp_path / "misspelt.tsv"])
    assert changed_sources(study.tabulated) == []
    write(study.data, "other data")
    assert not has_same_sources(study.prepared, [study.data])
    (tmp_path / "far").mkdir()
    far = Layout(study.layout.root.rename(tmp_path / "far" / "away"))
    assert changed_sources(far.study_status("write_tables")) == [study.data]


@pytest.mark.parametrize("lost", ["", "work", "tables", "work/write_tables.status.json", ".clustrobust.json"])
def test_an_edit_is_backed_up_whatever_else_is_gone(study, lost):
    if lost:
        (study.layout.root / lost).rename(study.data.with_name("lost"))
    write(study.copy, "my edit")
    assert why_copy_is_stale(study.layout, study.copy) in (CHANGED, OUTDATED)
    study.start()
    assert study.backups() == ["my edit"]


@pytest.mark.parametrize("lost", [[], ["work"]])
def test_a_users_file_is_refused_by_name(study, lost):
    for name in lost:
        shutil.rmtree(study.layout.root / name)
    mine = write(study.layout.choices / "a" / "markers.tsv", "mine")
    with pytest.raises(InputError, match=r"holds choice/a/markers\.tsv, which clustrobust did not write"):
        study.start()
    assert mine.read_text() == "mine"


def test_after_a_kill_a_file_of_unknown_origin_is_backed_up(study):
    study.start()
    write(study.layout.choices / "a" / "markers.tsv", "mine")
    study.start()
    assert study.backups() == ["mine"]


def test_with_no_record_left_every_file_in_the_way_is_backed_up(study):
    shutil.rmtree(study.layout.work)
    study.layout.manifest.unlink()
    write(study.layout.provenance, '{"versions": {"clustrobust": "0.1.0"}}')
    write(study.layout.choices / "a" / "markers.tsv", "mine")
    write(study.layout.table("choice"), "dataset\nleft\n")
    write(study.layout.choices / "left" / "members.tsv", "of a dataset that has left")
    write(study.table, "dataset\talgorithm\na\tleft\n")
    write(study.layout.memberships("a", "left"), "of an algorithm that has left")
    unlisted = write(study.layout.memberships("a", "mine"), "not in the way")
    study.start()
    assert {"mine", "clusters", "of a dataset that has left", "of an algorithm that has left"} < set(study.backups())
    assert unlisted.exists()


def test_what_a_run_outdates_is_withdrawn_and_kept_until_it_is_replaced(study):
    layout, listed = study.layout, [("a", "ward")]
    mine = write(layout.root / "memberships" / "a" / "mine.tsv.gz", "mine")
    assert outdated_results(layout, [], listed) == []
    assert outdated_results(layout, [], []) == [study.copy]
    assert outdated_results(layout, [study.tabulated], listed) == [study.table]
    withdraw(layout, outdated_results(layout, [study.prepared], None))
    assert (study.copy.exists(), study.table.parent.exists(), mine.exists()) == (False, False, True)
    write(study.table, "new scores")
    drop_replaced(layout)
    assert [file.read_text() for file in layout.outdated.rglob("*.tsv*")] == ["clusters"]
