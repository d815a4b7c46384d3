"""Fetches one accession into the GEO cache."""

from pathlib import Path
from typing import Any

from clustrobust.data.accessions import unreachable_advice
from clustrobust.data.download import GeoUnreachableError, fetch
from clustrobust.errors import ClustrobustError
from clustrobust.files import atomic, sha256
from clustrobust.folder.status import Facts
from clustrobust.study.worker import serve


def main(accession: str, geo: dict[str, Any], file: Path, unreachable: Path) -> Facts:
    advice = unreachable_advice(geo["base_url"], file.parent)
    if unreachable.exists() and not file.exists():
        raise ClustrobustError(advice)
    try:
        fetch(accession, file.parent, geo["base_url"], timeout_seconds=geo["timeout_seconds"], attempts=geo["attempts"])
    except GeoUnreachableError as error:
        print(error)
        with atomic(unreachable) as scratch:
            scratch.write_text(str(error))
        raise ClustrobustError(advice) from None
    return {"sha256": sha256(file)}


serve(main)
