"""One attempt at one file."""

import time
from collections.abc import Callable
from pathlib import Path

import requests
import urllib3

from clustrobust.data import limits
from clustrobust.data.geo.outages import described

CONNECT_SECONDS = 15.0
TRICKLE_BYTES_PER_SECOND = 200  # a thirtieth of a telephone modem's speed
WORTH_RETRYING = {403, 408, 425, 429, 500, 502, 503, 504}  # NCBI answers 403 to a client that asks too often


class AttemptError(Exception):
    """A failure that another attempt might not have. `idle_seconds` is how long it had been without progress."""

    def __init__(self, cause: str, *, idle_seconds: float = 0, retry_after: float = 0, connected: bool = True) -> None:
        super().__init__(cause)
        self.idle_seconds, self.retry_after, self.connected = idle_seconds, retry_after, connected


class RefusedError(Exception):
    """An answer that another attempt would get too."""

    def __init__(self, status: int) -> None:
        self.status = status


def transfer(url: str, file: Path, timeout_seconds: float, progress: Callable[[str], None]) -> None:
    """It takes as long as it takes, unless `timeout_seconds` pass with nothing or next to nothing arriving."""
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
            raise AttemptError(described(error), idle_seconds=time.monotonic() - start, connected=False) from error
        raise AttemptError("the connection was cut off") from error


def _receive(response: requests.Response, file: Path, timeout_seconds: float, progress: Callable[[str], None]) -> None:
    since, had, shown = time.monotonic(), 0, 0
    with file.open("wb") as stream:
        # read1 returns whatever has arrived, so that a trickle cannot hold off the check.
        while chunk := response.raw.read1(2**20, decode_content=False):
            stream.write(chunk)
            size = stream.tell()
            limits.check_size(response.url, size, limits.MAX_BYTES, "bytes")
            if size - had >= TRICKLE_BYTES_PER_SECOND * timeout_seconds:
                since, had = time.monotonic(), size
            elif (idle := time.monotonic() - since) > timeout_seconds:
                raise AttemptError(f"timed out, with {size - had:,} bytes in {idle:.0f} s", idle_seconds=idle)
            if size - shown >= 1e6:
                shown = size
                progress(f"received {size / 1e6:,.0f} MB")


def _retry_after(response: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0
