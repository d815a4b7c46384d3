"""The paper's study, and downloads from a loopback server laid out as GEO is."""

from collections import Counter

import pytest

from clustrobust.store.status import Status
from geo_server import Reply, geo_server, series_file, soft_file
from project import Project, read_rows
from support import ROOT, planted

pytestmark = pytest.mark.slow

NO_NAME_SERVER = """
import socket
def fail(*arguments): raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
socket.getaddrinfo = fail
"""


def test_the_papers_study_plans_every_algorithm_on_24_datasets(tmp_path):
    project = Project(tmp_path)
    del project.config["datasets"]
    planned = project.planned()
    names = [row["dataset"] for row in read_rows(ROOT / "resources" / "published.tsv")]
    assert {job for job in planned if job.startswith("download")} == {f"download {name}" for name in names}
    assert sum(job.startswith("sweep") for job in planned) == 24 * 11


def test_without_a_network_the_papers_study_stops_with_one_message(tmp_path):
    project = Project(tmp_path, geo={"base_url": "http://127.0.0.1:1/geo"})
    del project.config["datasets"]
    (tmp_path / "sitecustomize.py").write_text(NO_NAME_SERVER)
    project.environment["PYTHONPATH"] = str(tmp_path)
    output = project.run(fails=True)
    assert output.count("This machine has no network") == output.count("make demo") == 1
    assert str(tmp_path / "results" / "geo-cache") in output
    assert "Traceback" not in output
    assert "jobid" not in output


def test_an_outage_is_announced_and_outlasted_whatever_the_time_limit(tmp_path):
    project = Project(tmp_path, limits={"minutes": 0.03})
    project.list_datasets(("GDS1", "GDS1", 0.8))
    with geo_server({"GDS1": [Reply(status=503)] * 2 + [soft_file("GDS1", planted(0)[0])]}) as geo:
        project.config["geo"] = {"base_url": geo.base_url}
        output = project.run("results/sheet/work/GDS1/download.json")
    assert "GDS1: download: waiting for GEO, for up to 6 min (HTTP 503)" in output
    assert Status.load(project.results / "work" / "GDS1" / "download.json").ok


def test_once_one_download_has_waited_in_vain_the_others_try_only_once(tmp_path):
    project = Project(tmp_path)
    names = ("GDS1", "GDS2", "GDS3")
    project.list_datasets(*((name, name, 0.8) for name in names))
    with geo_server(dict.fromkeys(names, Reply(status=503))) as geo:
        project.config["geo"] = {"base_url": geo.base_url, "outage_minutes": 0.015}
        assert "no dataset is usable" in project.run(cores=1, fails=True)
    assert sorted(Counter(geo.requests).values()) == [1, 1, 2]


def test_cached_files_are_used_without_geo(tmp_path):
    project = Project(tmp_path)
    project.add_command("blocks")
    project.list_datasets(*((name, name, 0.8) for name in ("GDS1", "GDS2", "GDS3")))
    (tmp_path / "results" / "geo-cache").mkdir(parents=True)
    (tmp_path / "results" / "geo-cache" / "GDS2.soft.gz").write_bytes(soft_file("GDS2", planted(0)[0]))
    project.run("write_tables")
    assert [row["status"] for row in project.table("datasets")] == ["failed", "ok", "failed"]
    assert "GEO cannot be reached" in project.table("datasets")[0]["reason"]


def test_downloads_are_cached_and_a_file_added_by_hand_is_picked_up(tmp_path):
    matrix, _ = planted(0, groups=3, size=20, samples=8)
    files = {"GDS772": soft_file("GDS772", 2**matrix, value_type="count"), "GSE3431": series_file("GSE3431", matrix)}
    project = Project(tmp_path)
    project.add_command("blocks")
    project.list_datasets(*((name, name, 0.8) for name in ("GDS772", "GSE3431", "GDS999")))
    with geo_server(files) as geo:
        project.config["geo"] = {"base_url": geo.base_url, "cache": "my cache"}
        project.run("write_tables")
    assert len(geo.requests) == 3
    found = [(row["status"], row["transform"], row["items"]) for row in project.table("datasets")]
    assert found == [("ok", "log2", "60"), ("ok", "none", "60"), ("failed", "", "")]
    assert "404" in project.table("datasets")[2]["reason"]
    assert len({row["edges"] for row in project.table("graphs")[:2]}) == 1
    assert {row["dataset"] for row in project.table("comparison")} == {"GDS772"}
    assert project.planned("write_tables") == set()

    (tmp_path / "my cache" / "GDS999.soft.gz").write_bytes(soft_file("GDS999", matrix))
    assert not any("GDS772" in job for job in project.planned("write_tables"))
    project.run("write_tables")
    assert set(project.statuses().values()) == {"ok"}
