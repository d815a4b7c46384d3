"""Fetches one accession into the GEO cache."""

from pathlib import Path
from typing import Any

from clustrobust.files import sha256
from clustrobust.io.geo.accessions import cached_file
from clustrobust.io.geo.download import GeoUnreachableError, fetch
from clustrobust.study.worker import Metadata, announce, progress, serve


def main(accession: str, geo: dict[str, Any], unreachable: Path) -> Metadata:
    cache = Path(geo["cache"]).expanduser()
    was_cached = cached_file(cache, accession).exists()
    try:
        file = fetch(
            accession,
            cache,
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
