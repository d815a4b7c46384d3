"""Recognising single-cell files, and finding them in a folder. Planning imports this module, so it uses no numpy."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.notes import listing

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
_SUFFIXES = (".h5ad", ".h5")
_MATRIX = re.compile(r"(?!\._)(.*)matrix\.mtx(\.gz)?")  # macOS leaves a ._ file beside each on a shared disk
_FILTERED = ("filtered_feature_bc_matrix", "filtered_gene_bc_matrices/*")  # in Cell Ranger's outs/


class Triplet(NamedTuple):
    """The three files of a Cell Ranger matrix folder."""

    matrix: Path
    features: Path
    barcodes: Path


def holds_cells(path: Path) -> bool:
    """Whether this is a single-cell input. The suffix is enough, so that a damaged h5ad file is reported as one."""
    return path.suffix.lower() in _SUFFIXES or path.is_dir() or is_hdf5(path) or _triplet_of(path) is not None


def is_hdf5(path: Path) -> bool:
    """A pipe is not looked into, since that would use up its first lines."""
    with suppress(OSError):  # it is for the reader to report
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(HDF5_MAGIC)) == HDF5_MAGIC
    return False


def files_behind(path: Path) -> list[Path]:
    """All the files that are read for this source."""
    found = triplets_in(path)
    return list(found[0]) if len(found) == 1 else [path]


def triplets_in(path: Path) -> list[Triplet]:
    """The triplet of a matrix file, or the triplets in a folder, or else those in its folder of filtered cells."""
    groups = (sorted(path.glob(f"{folder}/*")) for folder in (".", *_FILTERED)) if path.is_dir() else [[path]]
    for files in groups:
        if found := list(filter(None, map(_triplet_of, files))):
            return found
    return []


def only_triplet(path: Path) -> Triplet:
    found = triplets_in(path)
    if not found:
        raise InputError(
            f"{path} is a folder, but not one of Cell Ranger's, with matrix.mtx, features.tsv (or genes.tsv) and "
            "barcodes.tsv, gzipped or not. Give such a folder, or a file."
        )
    if len(found) > 1:
        names = [str(triplet.matrix.relative_to(path)) for triplet in found]
        raise InputError(f"{path} holds several matrices: {listing(names)}. Give the path of one.")
    return found[0]


def _triplet_of(matrix: Path) -> Triplet | None:
    """GEO puts a sample's accession before all three names."""
    match = _MATRIX.fullmatch(matrix.name)
    if match is None:
        return None

    def beside(*stems: str) -> Path | None:
        paths = (matrix.with_name(f"{match[1]}{stem}.tsv{ending}") for stem in stems for ending in (".gz", ""))
        return next(filter(Path.is_file, paths), None)

    features, barcodes = beside("features", "genes"), beside("barcodes")
    return Triplet(matrix, features, barcodes) if features and barcodes else None
