"""GEO accessions, and where GEO keeps their files."""

import re
from pathlib import Path

_ACCESSION = re.compile(r"GDS[1-9][0-9]*|GSE[1-9][0-9]*(-GPL[1-9][0-9]*)?", re.IGNORECASE | re.ASCII)
_PLATFORM = re.compile(r"GPL[1-9][0-9]*", re.IGNORECASE | re.ASCII)
_SECTIONS = {"GDS": "datasets", "GSE": "series", "GPL": "platforms"}


def is_accession(source: str) -> bool:
    """Whether `source` is a DataSet (GDS123), a series (GSE123) or one platform of a series (GSE123-GPL456)."""
    return _ACCESSION.fullmatch(source) is not None


def is_platform(source: str) -> bool:
    return _PLATFORM.fullmatch(source) is not None


def file_names(accession: str) -> dict[str, str]:
    """GEO's own names for the files that would serve, the best first, each with its folder.

    Only the much-used platforms have an annotation file. The family file of any other is small enough to download.
    """
    accession = accession.upper()
    if is_platform(accession):
        return {f"{accession}.annot.gz": "annot", f"{accession}_family.soft.gz": "soft"}
    if accession.startswith("GDS"):
        return {f"{accession}.soft.gz": "soft"}
    return {f"{accession}_series_matrix.txt.gz": "matrix"}


def cached_file(cache: Path, accession: str) -> Path:
    """Where the accession's file is in the cache, or where it will be once it is downloaded."""
    files = [cache / name for name in file_names(accession)]
    return next(filter(Path.exists, files), files[0])


def url(base_url: str, accession: str, name: str) -> str:
    """The address of one of its files; `base_url` is the part up to and including /geo."""
    record = accession.upper().partition("-")[0]
    kind, digits = record[:3], record[3:]
    return (
        f"{base_url.rstrip('/')}/{_SECTIONS[kind]}/{kind}{digits[:-3]}nnn/{record}/{file_names(accession)[name]}/{name}"
    )


def unreachable_advice(base_url: str, cache: Path, cause: str) -> str:
    return (
        f"GEO cannot be reached at {base_url}. {cause} Run again once it can; or put the files in {cache.absolute()} "
        "by hand, under GEO's names (GDS2267.soft.gz, GSE3431_series_matrix.txt.gz). In a clone, `make demo` needs no "
        "network."
    )
