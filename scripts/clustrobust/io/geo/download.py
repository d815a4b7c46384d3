"""Downloading a GEO file into the cache, with retries. A file gets its final name only once it has been checked."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import requests
import tenacity

from clustrobust.errors import ClustrobustError, InputError
from clustrobust.files import sha256
from clustrobust.io.geo import accessions
from clustrobust.io.geo.platform import parse_platform
from clustrobust.io.geo.soft import is_geo, parse_record
from clustrobust.io.geo.transfer import AttemptError, RefusedError, certificate_fault, network_fault, transfer
from clustrobust.io.notes import Notes
from clustrobust.io.text import IS_WEB_PAGE, Text, read_content

FIRST_WAIT_SECONDS = 1.0  # doubles with each attempt
LONGEST_BACKOFF_SECONDS = 15.0
LONGEST_WAIT_SECONDS = 60.0  # however long the server asks for
BAD_FILE_ATTEMPTS = 4


class GeoUnreachableError(ClustrobustError):
    """GEO is down or out of reach, so that other accessions would fail too."""


class _BadFileError(AttemptError):
    """A complete download that is not a valid file. A few in a row mean that GEO's own copy is at fault."""


@dataclass
class _RetryPolicy:
    """When to give up on a file. Time counts only while nothing is arriving."""

    minutes: float
    attempts: int | None
    idle_seconds: float = 0
    bad_files: int = 0
    had_network: bool = False

    def should_stop(self, state: tenacity.RetryCallState) -> bool:
        error = _failure(state)
        self.idle_seconds += error.idle_seconds
        if isinstance(error, _BadFileError):
            self.bad_files += 1
        if not network_fault(error):
            self.had_network = True
        hopeless = certificate_fault(error) or not self.had_network or self.bad_files >= BAD_FILE_ATTEMPTS
        overdue = self.idle_seconds + state.idle_for >= 60 * self.minutes
        return bool(hopeless or overdue or state.attempt_number == self.attempts)


def fetch(
    accession: str,
    cache: Path,
    base_url: str,
    *,
    timeout_seconds: float,
    outage_minutes: float,
    attempts: int | None = None,
    progress: Callable[[str], None] = lambda text: None,
    announce: Callable[[str], None] = lambda text: None,
) -> Path:
    """The accession's file in `cache`, downloaded unless a good one is there. `announce` is told of each wait."""
    if not (accessions.is_accession(accession) or accessions.is_platform(accession)):
        raise InputError(f"{accession!r} is not a GEO accession such as GDS2267, GSE3431 or GSE2193-GPL1823.")
    accession = accession.upper()
    target = accessions.cached_file(cache, accession)
    problem = _problem_with(target, accession) if target.exists() else None
    if target.exists() and problem is None:
        return target

    urls = {cache / name: accessions.url(base_url, accession, name) for name in accessions.file_names(accession)}
    url = urls[target]
    kept = f" The file already at {target} was left there, but is unusable: {problem}" if problem else ""
    by_hand = f"Try again later, or put {target.name} into {cache} by hand.{kept}"
    policy = _RetryPolicy(outage_minutes, attempts)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(AttemptError),
        stop=policy.should_stop,
        wait=_wait_seconds,
        before_sleep=lambda state: announce(f"waiting for GEO, for up to {outage_minutes:g} min ({_failure(state)})"),
        reraise=True,
    )
    try:
        return retrying(_attempt_each, urls, accession, timeout_seconds, progress)
    except AttemptError as error:
        tried = f"{error}, on attempt {retrying.statistics['attempt_number']}"
        if not error.connected:
            cause = certificate_fault(error) or network_fault(error) or f"No connection was made ({tried})."
            raise GeoUnreachableError(accessions.unreachable_advice(base_url, cache, cause) + kept) from error
        is_outage = retrying.statistics["attempt_number"] != attempts and not isinstance(error, _BadFileError)
        error_type = GeoUnreachableError if is_outage else ClustrobustError
        raise error_type(f"{url}: {tried}. {by_hand}") from error
    except RefusedError as error:
        advice = _advice_when_absent(accession) + kept if error.status == 404 else by_hand
        raise ClustrobustError(f"{url}: HTTP {error.status}. {advice}") from error
    except requests.RequestException as error:
        raise ClustrobustError(f"{url}: cannot be requested ({error}). Check geo.base_url.") from error
    except OSError as error:
        raise ClustrobustError(f"Cannot write to {cache} ({error.strerror}). Check geo.cache.") from error


def _advice_when_absent(accession: str) -> str:
    advice = f"GEO has no such file: check the accession {accession}."
    if accession.startswith("GSE") and "-" not in accession:
        advice += f" A series on several platforms needs one named, as in {accession}-GPL570."
    return advice


def _failure(state: tenacity.RetryCallState) -> AttemptError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, AttemptError)
    return error


def _wait_seconds(state: tenacity.RetryCallState) -> float:
    backoff = min(FIRST_WAIT_SECONDS * 2 ** min(state.attempt_number - 1, 10), LONGEST_BACKOFF_SECONDS)
    return min(max(backoff, _failure(state).retry_after), LONGEST_WAIT_SECONDS)


def _problem_with(path: Path, accession: str) -> str | None:
    """Why `path` is not the accession's whole file, if it is not."""
    try:
        text = read_content(path)
        if not isinstance(text, Text) or not is_geo(text):
            return "it is neither a SOFT file nor a series matrix."
        if accessions.is_platform(accession):
            found = parse_platform(path, text.lines, Notes()).accession
        else:
            found = parse_record(path, text).accession
    except InputError as error:
        return str(error).removeprefix(str(path)).lstrip(":, ")
    return None if found in ("", accession.partition("-")[0]) else f"it holds {found}."


def _attempt_each(
    urls: dict[Path, str], accession: str, timeout_seconds: float, progress: Callable[[str], None]
) -> Path:
    """Download the first of these files that GEO has."""
    *preferred, last = urls
    for target in preferred:
        try:
            return _attempt(urls[target], target, accession, timeout_seconds, progress)
        except RefusedError as error:
            if error.status != 404 or target.exists():
                raise
    return _attempt(urls[last], last, accession, timeout_seconds, progress)


def _attempt(url: str, target: Path, accession: str, timeout_seconds: float, progress: Callable[[str], None]) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    # A process id would not be a unique name where threads, or the nodes of a cluster, share a cache.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        scratch = Path(folder) / target.name
        transfer(url, scratch, timeout_seconds, progress)
        if problem := _problem_with(scratch, accession):
            error_type = AttemptError if IS_WEB_PAGE in problem else _BadFileError  # a maintenance page means an outage
            raise error_type(f"the downloaded file is unusable ({problem.partition('. ')[0].rstrip('.')})")
        if target.exists() and _problem_with(target, accession):  # a user may have put it there
            target.replace(target.with_name(f"unusable-{sha256(target)[:8]}-{target.name}"))
        return scratch.replace(target)
