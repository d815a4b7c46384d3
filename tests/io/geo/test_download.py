import errno
import gzip
import re
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import requests
import trustme

from clustrobust._utils.schema import load_schema, validated
from clustrobust.errors import ClustrobustError
from clustrobust.io.geo import accessions, download
from clustrobust.io.geo.download import GeoUnreachableError, fetch
from clustrobust.io.geo.transfer import connection_error, unreachable
from geo_server import Reply, closed_server, geo_server, platform_file, series_file, soft_file

MATRIX = np.random.default_rng(0).normal(size=(40, 4))
GOOD = soft_file("GDS2267", MATRIX)
PLATFORM = platform_file("GPL90", {f"p{row}_at": f"GENE{row}" for row in range(40)})
NOBODY = "http://127.0.0.1:1/geo"
NAME = "GDS2267.soft.gz"
HTML = b"<!DOCTYPE html><html><body>Down for maintenance</body></html>"
BAD_FILES = {
    "html": (HTML, "web page"),
    "empty": (b"", "neither a SOFT file"),
    "half the gzip": (GOOD[: len(GOOD) // 2], "cut off"),
    "bad checksum": (GOOD[:-8] + bytes(4) + GOOD[-4:], "damaged"),
    "half the text": (gzip.compress(gzip.decompress(GOOD)[:2000]), "cut off"),
    "another dataset": (soft_file("GDS1", MATRIX), "holds GDS1"),
}
BAD_REPLIES = BAD_FILES | {
    "429": (Reply(status=429), "HTTP 429"),
    "503": (Reply(HTML, 503, {"Retry-After": "soon"}), "HTTP 503"),
    "silence": (Reply(fault="silence"), "timed out"),
    "stall": (Reply(GOOD, fault="stall"), "timed out"),
    "trickle": (Reply(GOOD, fault="trickle"), "timed out"),
    "cut": (Reply(GOOD, fault="cut"), "cut off"),
}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, recorded instead of slept."""
    recorded = []
    monkeypatch.setattr("time.sleep", recorded.append)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return recorded


def get(base_url, cache, accession="GDS2267", **options):
    defaults = validated({}, load_schema("config"), "")["geo"]
    return fetch(
        accession, cache, base_url, **{key: defaults[key] for key in ("timeout_seconds", "outage_minutes")} | options
    )


@pytest.mark.parametrize(
    ("accession", "path"),
    [
        ("GDS2267", "datasets/GDS2nnn/GDS2267/soft/GDS2267.soft.gz"),
        ("gds772", "datasets/GDSnnn/GDS772/soft/GDS772.soft.gz"),
        ("GSE19161", "series/GSE19nnn/GSE19161/matrix/GSE19161_series_matrix.txt.gz"),
        ("gse2193-gpl1823", "series/GSE2nnn/GSE2193/matrix/GSE2193-GPL1823_series_matrix.txt.gz"),
    ],
)
def test_downloads_once_from_where_geo_keeps_it(tmp_path, accession, path):
    name = accession.upper()
    content = (soft_file if name.startswith("GDS") else series_file)(name, MATRIX)
    with geo_server({name: content}) as geo:
        first, second = (get(geo.base_url + "/", tmp_path / "cache", accession) for _ in range(2))
    assert geo.requests == [f"/geo/{path}"]
    assert list((tmp_path / "cache").iterdir()) == [first] == [second]
    assert (first.name, first.read_bytes()) == (path.rpartition("/")[2], content)


def test_file_names_are_not_accessions():
    assert not any(map(accessions.is_accession, ["GDS2267.soft", "GDS", "GSM1", "GDS1-GPL2", "GSE1\n", "a/GSE1"]))


@pytest.mark.parametrize("fault", BAD_REPLIES)
def test_a_fault_that_lasts_is_named_and_leaves_nothing(tmp_path, fault):
    reply, cause = BAD_REPLIES[fault]
    with geo_server({"GDS2267": reply}) as geo, pytest.raises(ClustrobustError, match=cause) as caught:
        get(geo.base_url, tmp_path, timeout_seconds=0.3 if cause == "timed out" else 30, attempts=2)
    assert not isinstance(caught.value, GeoUnreachableError)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("fault", ["html", "half the text", "429", "503", "cut", "stall"])
def test_a_fault_that_passes_ends_in_the_file(tmp_path, fault):
    with geo_server({"GDS2267": [BAD_REPLIES[fault][0], GOOD]}) as geo:
        assert get(geo.base_url, tmp_path, timeout_seconds=1 if fault == "stall" else 30).read_bytes() == GOOD


def test_retry_after_is_honoured_and_capped_and_attempts_are_bounded(tmp_path, waits):
    replies = [Reply(status=503, headers={"Retry-After": seconds}) for seconds in (7, 9999, 0)]
    with geo_server({"GDS2267": replies}) as geo, pytest.raises(ClustrobustError):
        get(geo.base_url, tmp_path, attempts=4)
    assert (waits, len(geo.requests)) == ([7, download.LONGEST_WAIT_SECONDS, 4], 4)


@pytest.mark.parametrize(
    ("asked", "at_geo"), [("GSE2193", ["GSE2193-GPL1823", "GSE2193-GPL1824"]), ("GSE2193-GPL570", ["GSE2193"])]
)
def test_a_404_for_a_series_names_the_accessions_that_work(tmp_path, asked, at_geo):
    with geo_server({name: series_file(name, MATRIX) for name in [*at_geo, "GSE2194-GPL7"]}) as geo:
        with pytest.raises(ClustrobustError, match="404") as caught:
            get(geo.base_url, tmp_path, asked)
        assert len(geo.requests) == 2  # the file, once, and its folder
        assert re.findall(r"GSE[\w-]+", str(caught.value).partition("HTTP 404")[2]) == at_geo
        assert all(get(geo.base_url, tmp_path, name).exists() for name in at_geo)


def test_a_404_invents_no_platform(tmp_path):
    with geo_server({}) as geo, pytest.raises(ClustrobustError, match="check the accession GSE2193") as caught:
        get(geo.base_url, tmp_path, "GSE2193")
    assert not re.search(r"GPL\d", str(caught.value))


@pytest.mark.parametrize(
    ("accession", "name"),
    [
        *(("GDS2267", f"GDS2267{end}") for end in (".soft", "_full.soft.gz", "_full.soft")),
        ("GSE1", "GSE1_series_matrix.txt"),
        *(("GPL90", f"GPL90{end}") for end in (".annot", ".soft.gz", "_family.soft.gz")),
    ],
)
def test_files_that_people_have_instead_are_used(tmp_path, accession, name):
    content = {"GDS2267": GOOD, "GSE1": series_file("GSE1", MATRIX), "GPL90": PLATFORM}[accession]
    (tmp_path / name).write_bytes(content if name.endswith(".gz") else gzip.decompress(content))
    assert get(NOBODY, tmp_path, accession, attempts=1) == tmp_path / name


def test_a_damaged_file_under_another_name_gives_way_to_a_download(tmp_path):
    (tmp_path / "GPL90.annot.gz").write_bytes(HTML)
    with geo_server({"GPL90_family": PLATFORM}) as geo:
        assert get(geo.base_url, tmp_path, "GPL90") == accessions.cached_file(tmp_path, "GPL90")
    assert [file.read_bytes() for file in tmp_path.glob("unusable-*")] == [HTML]


@pytest.mark.parametrize("accession", ["GDS2267", "GSE3431", "GPL90"])
def test_the_advice_on_filling_the_cache_works(tmp_path, accession):
    closed = closed_server()
    with pytest.raises(GeoUnreachableError) as caught:
        get(closed.base_url, tmp_path, accession, attempts=1)
    *_, url = re.findall(r"http://\S+\.gz", str(caught.value))
    folder = Path(re.search(r"put the file into (.*)\.$", str(caught.value))[1])
    files = {"GDS2267": GOOD, "GSE3431": series_file("GSE3431", MATRIX), "GPL90_family": PLATFORM}
    with geo_server(files, closed.port):
        (folder / url.rpartition("/")[2]).write_bytes(requests.get(url).content)
    assert get(closed.base_url, tmp_path, accession, attempts=1).parent == tmp_path


def test_a_family_file_is_downloaded_only_to_the_end_of_its_platforms_table(tmp_path):
    """The server stalls half way through the samples."""
    samples = gzip.compress(b"^SAMPLE = GSM1\n" + np.random.default_rng(0).bytes(100_000).hex().encode())
    with geo_server({"GPL90_family": Reply(PLATFORM + samples, fault="stall")}) as geo:
        file = get(geo.base_url, tmp_path, "GPL90", timeout_seconds=5, attempts=1)
    assert (file.name, gzip.decompress(file.read_bytes())) == ("GPL90.soft.gz", gzip.decompress(PLATFORM))


@pytest.mark.parametrize(("reply", "cause"), [(PLATFORM[:-30], "cut off"), (HTML, "web page")])
def test_a_family_file_without_a_whole_table_is_not_kept(tmp_path, reply, cause):
    with geo_server({"GPL90_family": reply}) as geo, pytest.raises(ClustrobustError, match=cause):
        get(geo.base_url, tmp_path, "GPL90", attempts=2)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_cached_file_is_replaced_only_by_a_good_one(tmp_path, fault):
    content, cause = BAD_FILES[fault]
    (tmp_path / NAME).write_bytes(content)
    with geo_server({"GDS2267": [Reply(status=404), GOOD]}) as geo:
        with pytest.raises(ClustrobustError, match=f"unusable.*{cause}"):
            get(geo.base_url, tmp_path)
        assert (tmp_path / NAME).read_bytes() == content
        assert get(geo.base_url, tmp_path).read_bytes() == GOOD
    assert [file.read_bytes() for file in tmp_path.glob("unusable-*")] == [content]


def test_a_series_without_rows_is_a_whole_file(tmp_path):
    with geo_server({"GSE1": series_file("GSE1", MATRIX[:0])}) as geo:
        assert get(geo.base_url, tmp_path, "GSE1").exists()


def test_jobs_may_fetch_the_same_accession_at_once(tmp_path):
    with geo_server({"GDS2267": GOOD}) as geo, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: get(geo.base_url, tmp_path).read_bytes(), range(4))) == [GOOD] * 4
    assert [path.name for path in tmp_path.iterdir()] == [NAME]


def test_a_refused_connection_is_waited_out_for_five_minutes(tmp_path, monkeypatch):
    geo = closed_server()
    waits, said = [], []
    with ExitStack() as servers:

        def sleep(seconds):
            waits.append(seconds)
            if sum(waits) > 300:
                servers.enter_context(geo_server({"GDS2267": GOOD}, geo.port))

        monkeypatch.setattr("time.sleep", sleep)
        assert get(geo.base_url, tmp_path, announce=said.append).read_bytes() == GOOD
    assert sum(waits) > 300
    assert set(said) == {"waiting for GEO, for up to 6 min (Connection refused)"}


@pytest.mark.parametrize("fault", ["503", "html", "cut"])
def test_an_outage_that_lasts_is_given_up_after_six_minutes(tmp_path, waits, fault):
    with geo_server({"GDS2267": BAD_REPLIES[fault][0]}) as geo, pytest.raises(GeoUnreachableError):
        get(geo.base_url, tmp_path)
    assert 350 < sum(waits) < 380


def test_silence_counts_towards_the_wait(tmp_path, waits):
    with geo_server({"GDS2267": Reply(fault="silence")}) as geo, pytest.raises(GeoUnreachableError):
        get(geo.base_url, tmp_path, timeout_seconds=0.3, outage_minutes=1.5 / 60)
    assert waits == [1]


def test_a_file_that_is_bad_at_geo_is_not_waited_for(tmp_path):
    with geo_server({"GDS2267": BAD_FILES["half the text"][0]}) as geo, pytest.raises(ClustrobustError):
        get(geo.base_url, tmp_path)
    assert len(geo.requests) == 4


def test_a_slow_download_does_not_time_out(tmp_path):
    assert len(GOOD) / 2 / 40 * 0.05 > 2 * 0.5  # the second half takes over twice the time-out
    with geo_server({"GDS2267": Reply(GOOD, fault="slow")}) as geo:
        assert get(geo.base_url, tmp_path, timeout_seconds=0.5, attempts=1).read_bytes() == GOOD


@pytest.mark.parametrize(
    "error", [socket.gaierror(socket.EAI_NONAME, "Name not known"), OSError(errno.ENETUNREACH, "No route")]
)
def test_a_machine_without_a_network_is_told_so_at_once(tmp_path, monkeypatch, waits, error):
    def fail(*_):
        raise error

    with geo_server({}) as geo:
        assert connection_error(geo.base_url) is None
    assert "refused" in unreachable(geo.base_url, connection_error(geo.base_url))
    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(GeoUnreachableError, match=f"no network.*{error.strerror}.*{NAME}"):
        get(geo.base_url, tmp_path)
    assert waits == []
    assert "no network" in unreachable(geo.base_url, connection_error(geo.base_url))


def test_https_works_and_an_unknown_certificate_is_named_with_its_remedy(tmp_path, monkeypatch, waits):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "site.pem")
    with geo_server({"GDS2267": GOOD}, tls=tls) as geo:
        with pytest.raises(GeoUnreachableError, match=r"certificate was not accepted.*REQUESTS_CA_BUNDLE"):
            get(geo.base_url, tmp_path)
        assert "certificate" in unreachable(geo.base_url, connection_error(geo.base_url))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "site.pem"))
        assert get(geo.base_url, tmp_path).read_bytes() == GOOD
    assert waits == []


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with geo_server({"GDS2267": GOOD}) as geo, pytest.raises(ClustrobustError, match=r"geo\.cache"):
        get(geo.base_url, tmp_path / "file")
