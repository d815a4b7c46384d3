"""GEO accessions, and where GEO keeps their files."""

import re
from pathlib import Path

_ACCESSION = re.compile(r"GDS[1-9][0-9]*|GSE[1-9][0-9]*(-GPL[1-9][0-9]*)?", re.IGNORECASE | re.ASCII)


def is_accession(source: str) -> bool:
    """Whether `source` is a DataSet (GDS123), a series (GSE123) or one platform of a series (GSE123-GPL456)."""
    return _ACCESSION.fullmatch(source) is not None


def cache_name(accession: str) -> str:
    """GEO's own name for the file."""
    accession = accession.upper()
    return f"{accession}.soft.gz" if accession.startswith("GDS") else f"{accession}_series_matrix.txt.gz"


def url(base_url: str, accession: str) -> str:
    """The file's address; `base_url` is the part up to and including /geo."""
    record = accession.upper().partition("-")[0]
    kind, digits = record[:3], record[3:]
    section, folder = ("datasets", "soft") if kind == "GDS" else ("series", "matrix")
    return f"{base_url.rstrip('/')}/{section}/{kind}{digits[:-3]}nnn/{record}/{folder}/{cache_name(accession)}"


def unreachable_advice(base_url: str, cache: Path, cause: str) -> str:
    return (
        f"GEO cannot be reached at {base_url}. {cause} Run again once it can; or put the files in {cache.absolute()} "
        "by hand, under GEO's names (GDS2267.soft.gz, GSE3431_series_matrix.txt.gz). In a clone, `make demo` needs no "
        "network."
    )
