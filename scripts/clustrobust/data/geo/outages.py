"""Telling a server that is down, and worth waiting for, from a fault on this side that waiting will not cure."""

import errno
import socket
import ssl

import requests

from clustrobust.errors import chain_of

PROBE_SECONDS = 3
NO_ROUTE = (errno.ENETUNREACH, errno.ENETDOWN)


def described(error: BaseException) -> str:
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
    """Found by one quick request."""
    try:
        requests.head(base_url, timeout=PROBE_SECONDS)
    except requests.RequestException as error:
        return certificate_fault(error) or network_fault(error)
    return None
