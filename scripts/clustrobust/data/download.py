"""Downloading a GEO file into the cache, so that only a checked file ever has its name."""

import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import requests
import tenacity
import urllib3

from clustrobust.data import accessions, limits
from clustrobust.data.geo import is_geo, parse_record
from clustrobust.data.text import read_content
from clustrobust.errors import ClustrobustError, InputError

FIRST_WAIT_SECONDS = 1.0  # doubles with each attempt
LONGEST_WAIT_SECONDS = 60.0
CONNECT_SECONDS = 15.0
CONNECT_ATTEMPTS = 2
_WORTH_RETRYING = {403, 408, 425, 429, 500, 502, 503, 504}  # NCBI answers 403 to a client that asks too often


class GeoUnreachableError(ClustrobustError):
    """No connection could be made, so that other accessions would fail too."""


class _AttemptError(Exception):
    """A failure that another attempt might not have."""

    def __init__(self, cause: str, *, retry_after: float = 0, connected: bool = True) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.connected = connected


class _RefusedError(Exception):
    """An answer that another attempt would get too."""

    def __init__(self, status: int) -> None:
        self.status = status


def fetch(accession: str, cache: Path, base_url: str, *, timeout_seconds: float, attempts: int) -> Path:
    """The accession's file in `cache`, downloaded unless a good one is there.

    `timeout_seconds` bounds each attempt: none waits longer for a byte, or goes on reading after that long.
    """
    if not accessions.is_accession(accession):
        raise InputError(f"{accession!r} is not a GEO accession such as GDS2267, GSE3431 or GSE2193-GPL1823.")
    accession = accession.upper()
    target = cache / accessions.cache_name(accession)
    flaw = _flaw(target, accession) if target.exists() else None
    if target.exists() and flaw is None:
        return target

    url = accessions.url(base_url, accession)
    kept = f" The file already at {target} was left there, but is unusable: {flaw}" if flaw else ""
    by_hand = f"Try again later, or put {target.name} into {cache} by hand.{kept}"
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_AttemptError),
        stop=lambda state: (
            state.attempt_number >= (attempts if _failure(state).connected else min(attempts, CONNECT_ATTEMPTS))
        ),
        wait=_wait_seconds,
        reraise=True,
    )
    try:
        retrying(_attempt, url, target, accession, timeout_seconds)
    except _AttemptError as error:
        if not error.connected:
            raise GeoUnreachableError(f"Cannot connect to {urlsplit(url).hostname} ({error}). {by_hand}") from error
        raise ClustrobustError(f"{url}: {error}, on the last of {attempts} attempts. {by_hand}") from error
    except _RefusedError as error:
        advice = _advice_when_absent(accession) + kept if error.status == 404 else by_hand
        raise ClustrobustError(f"{url}: HTTP {error.status}. {advice}") from error
    except requests.RequestException as error:
        raise ClustrobustError(f"{url}: cannot be requested ({error}). Check geo.base_url.") from error
    except OSError as error:
        raise ClustrobustError(f"Cannot write to {cache} ({error.strerror}). Check geo.cache.") from error
    return target


def _advice_when_absent(accession: str) -> str:
    advice = f"GEO has no such file: check the accession {accession}."
    if accession.startswith("GSE") and "-" not in accession:
        advice += f" A series on several platforms needs one named, as in {accession}-GPL570."
    return advice


def _failure(state: tenacity.RetryCallState) -> _AttemptError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, _AttemptError)
    return error


def _wait_seconds(state: tenacity.RetryCallState) -> float:
    backoff = FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)
    return min(max(backoff, _failure(state).retry_after), LONGEST_WAIT_SECONDS)


def _flaw(path: Path, accession: str) -> str | None:
    """Why `path` is not the accession's whole file, if it is not."""
    try:
        text = read_content(path)
        if not isinstance(text, str) or not is_geo(text):
            return "neither a SOFT file nor a series matrix."
        found = parse_record(path, text).accession
    except InputError as error:
        return str(error).removeprefix(str(path)).lstrip(":, ")
    return None if found in ("", accession.partition("-")[0]) else f"it holds {found}."


def _attempt(url: str, target: Path, accession: str, timeout_seconds: float) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # A process id is no unique name where threads, or the nodes of a cluster, share a cache.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        scratch = Path(folder) / target.name
        try:
            _transfer(url, scratch, timeout_seconds)
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError) as error:
            raise _AttemptError(f"timed out after {timeout_seconds:g} s of silence") from error
        except (requests.ConnectionError, urllib3.exceptions.HTTPError) as error:
            # requests wraps in MaxRetryError what goes wrong before the request is sent.
            if error.args and isinstance(error.args[0], urllib3.exceptions.MaxRetryError):
                raise _AttemptError(_root_cause(error), connected=False) from error
            raise _AttemptError("the connection was cut off") from error
        if flaw := _flaw(scratch, accession):
            raise _AttemptError(f"what arrived is unusable ({flaw.partition('. ')[0].rstrip('.')})")
        scratch.replace(target)


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(getattr(error, "strerror", None) or error)


def _transfer(url: str, scratch: Path, timeout_seconds: float) -> None:
    deadline = time.monotonic() + timeout_seconds
    timeouts = (min(CONNECT_SECONDS, timeout_seconds), timeout_seconds)
    with requests.get(url, stream=True, timeout=timeouts, headers={"Accept-Encoding": "identity"}) as response:
        if response.status_code in _WORTH_RETRYING:
            raise _AttemptError(f"HTTP {response.status_code}", retry_after=_retry_after(response))
        if not response.ok:
            raise _RefusedError(response.status_code)
        with scratch.open("wb") as stream:
            # read1 returns whatever has arrived, so that a trickle cannot hold off the deadline.
            while chunk := response.raw.read1(2**20, decode_content=False):
                stream.write(chunk)
                limits.check_size(url, stream.tell(), limits.MAX_BYTES, "bytes")
                if time.monotonic() > deadline:
                    raise _AttemptError(f"timed out, with {stream.tell():,} bytes in {timeout_seconds:g} s")


def _retry_after(response: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0
