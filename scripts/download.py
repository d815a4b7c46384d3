"""Fetches one accession into the GEO cache."""

from pathlib import Path
from typing import Any

from clustrobust.data.download import GeoUnreachableError, fetch
from clustrobust.files import sha256
from clustrobust.folder.status import Facts
from clustrobust.study.worker import announce, progress, serve


def main(accession: str, geo: dict[str, Any], file: Path, unreachable: Path) -> Facts:
    was_cached = file.exists()
    try:
        fetch(
            accession,
            file.parent,
            geo["base_url"],
            timeout_seconds=geo["timeout_seconds"],
            outage_minutes=geo["outage_minutes"],
            attempts=1 if unreachable.exists() else geo.get("attempts"),
            progress=progress,
            announce=announce,
        )
    except GeoUnreachableError:
        unreachable.touch()
        raise
    if not was_cached:
        unreachable.unlink(missing_ok=True)
    return {"sha256": sha256(file)}


serve(main)
