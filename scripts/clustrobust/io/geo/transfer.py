"""One attempt to download one file, and whether a failure is a server outage that is worth waiting for."""

import errno
import socket
import ssl
import time
from collections.abc import Callable
from pathlib import Path

import requests
import urllib3

from clustrobust.errors import chain_of
from clustrobust.io import limits

PROBE_SECONDS = 3
NO_ROUTE = (errno.ENETUNREACH, errno.ENETDOWN)

CONNECT_SECONDS = 15.0
TRICKLE_BYTES_PER_SECOND = 200  # a thirtieth of a telephone modem's speed
WORTH_RETRYING = {403, 408, 425, 429, 500, 502, 503, 504}  # NCBI answers 403 to a client that asks too often


class AttemptError(Exception):
    """A failure that another attempt might not have. `idle_seconds` is how long it had been without progress."""

    def __init__(self, cause: str, *, idle_seconds: float = 0, retry_after: float = 0, connected: bool = True) -> None:
        super().__init__(cause)
        self.idle_seconds, self.retry_after, self.connected = idle_seconds, retry_after, connected


class RefusedError(Exception):
    """An HTTP error that another attempt would get too."""

    def __init__(self, status: int) -> None:
        self.status = status


def transfer(url: str, file: Path, timeout_seconds: float, progress: Callable[[str], None]) -> None:
    """Download `url`. The only time limit is `timeout_seconds` in which almost nothing arrives."""
    start = time.monotonic()
    timeouts = (min(CONNECT_SECONDS, timeout_seconds), timeout_seconds)
    try:
        with requests.get(url, stream=True, timeout=timeouts, headers={"Accept-Encoding": "identity"}) as response:
            waited = time.monotonic() - start
            if response.status_code in WORTH_RETRYING:
                raise AttemptError(
                    f"HTTP {response.status_code}", idle_seconds=waited, retry_after=_retry_after(response)
                )
            if not response.ok:
                raise RefusedError(response.status_code)
            _receive(response, file, timeout_seconds, progress)
    except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError) as error:
        raise AttemptError(f"timed out after {timeout_seconds:g} s of silence", idle_seconds=timeout_seconds) from error
    except (requests.ConnectionError, urllib3.exceptions.HTTPError) as error:
        # requests wraps in MaxRetryError what goes wrong before the request is sent.
        if error.args and isinstance(error.args[0], urllib3.exceptions.MaxRetryError):
            raise AttemptError(_root_cause(error), idle_seconds=time.monotonic() - start, connected=False) from error
        raise AttemptError("the connection was cut off") from error


def _receive(response: requests.Response, file: Path, timeout_seconds: float, progress: Callable[[str], None]) -> None:
    last_progress, size_at_progress, shown = time.monotonic(), 0, 0
    with file.open("wb") as stream:
        # read1 returns whatever has arrived, so that a very slow transfer cannot delay the check.
        while chunk := response.raw.read1(2**20, decode_content=False):
            stream.write(chunk)
            size = stream.tell()
            limits.check_size(response.url, size, limits.MAX_BYTES, "bytes")
            if size - size_at_progress >= TRICKLE_BYTES_PER_SECOND * timeout_seconds:
                last_progress, size_at_progress = time.monotonic(), size
            elif (idle := time.monotonic() - last_progress) > timeout_seconds:
                raise AttemptError(
                    f"timed out, with {size - size_at_progress:,} bytes in {idle:.0f} s", idle_seconds=idle
                )
            if size - shown >= 1e6:
                shown = size
                progress(f"received {size / 1e6:,.0f} MB")


def _retry_after(response: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0


def _root_cause(error: BaseException) -> str:
    """The system's own words, which requests wraps in several layers."""
    causes = [cause for cause in chain_of(error) if isinstance(cause, OSError)]
    return str(causes[-1].strerror or causes[-1]) if causes else str(error)


def certificate_fault(error: BaseException) -> str | None:
    cause = next((cause for cause in chain_of(error) if isinstance(cause, ssl.SSLCertVerificationError)), None)
    if cause is None:
        return None
    return (
        f"Its certificate was not accepted ({cause.verify_message.rstrip('.')}). If your network inspects HTTPS, set "
        "REQUESTS_CA_BUNDLE to the file of your site's certificates. Otherwise check this machine's date, "
        "and geo.base_url."
    )


def network_fault(error: BaseException) -> str | None:
    for cause in chain_of(error):
        if isinstance(cause, socket.gaierror) or (isinstance(cause, OSError) and cause.errno in NO_ROUTE):
            return f"This machine has no network, or does not know that host ({cause.strerror})."
    return None


def lasting_fault(base_url: str) -> str | None:
    """A fault on this machine that waiting will not cure, if one quick request shows any."""
    try:
        requests.head(base_url, timeout=PROBE_SECONDS)
    except requests.RequestException as error:
        return certificate_fault(error) or network_fault(error)
    return None
