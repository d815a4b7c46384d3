import errno
import gzip
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
import trustme

from clustrobust._utils.schema import load_schema, validated
from clustrobust.errors import ClustrobustError
from clustrobust.io.geo import accessions, download
from clustrobust.io.geo.download import GeoUnreachableError, fetch
from clustrobust.io.geo.transfer import lasting_fault
from geo_server import Reply, geo_server, series_file, soft_file

MATRIX = np.random.default_rng(0).normal(size=(40, 4))
GOOD = soft_file("GDS2267", MATRIX)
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


def test_404_is_not_retried_and_suggests_a_platform(tmp_path):
    with geo_server({}) as geo, pytest.raises(ClustrobustError, match=r"404.*GSE2193-GPL"):
        get(geo.base_url, tmp_path, "GSE2193")
    assert len(geo.requests) == 1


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
    with geo_server({}) as geo:
        port = int(geo.base_url.split(":")[2].removesuffix("/geo"))
    waits, said = [], []
    with ExitStack() as servers:

        def sleep(seconds):
            waits.append(seconds)
            if sum(waits) > 300:
                servers.enter_context(geo_server({"GDS2267": GOOD}, port))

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
        assert lasting_fault(geo.base_url) is None
    assert lasting_fault(geo.base_url) is None  # refused, which may pass
    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(GeoUnreachableError, match=f"no network.*{error.strerror}.*{NAME}"):
        get(geo.base_url, tmp_path)
    assert waits == []
    assert "no network" in lasting_fault(geo.base_url)


def test_https_works_and_an_unknown_certificate_is_named_with_its_remedy(tmp_path, monkeypatch, waits):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "site.pem")
    with geo_server({"GDS2267": GOOD}, tls=tls) as geo:
        with pytest.raises(GeoUnreachableError, match=r"certificate was not accepted.*REQUESTS_CA_BUNDLE"):
            get(geo.base_url, tmp_path)
        assert "certificate" in lasting_fault(geo.base_url)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "site.pem"))
        assert get(geo.base_url, tmp_path).read_bytes() == GOOD
    assert waits == []


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with geo_server({"GDS2267": GOOD}) as geo, pytest.raises(ClustrobustError, match=r"geo\.cache"):
        get(geo.base_url, tmp_path / "file")
