"""Reading gene sets from a GMT file."""

from pathlib import Path
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.text import Text, read_content

_FORMAT = "A GMT file has a line for each set: its name, a description and its genes, all separated by tabs."


class GeneSet(NamedTuple):
    name: str
    description: str
    genes: frozenset[str]


def read_gene_sets(path: Path) -> list[GeneSet]:
    text = read_content(path)
    if not isinstance(text, Text):
        raise InputError(f"{path}: a workbook or an archive. Save it as text. {_FORMAT}")
    found: dict[str, GeneSet] = {}
    for number, line in enumerate(text.lines, 1):
        if line.startswith("#") or not line.strip():
            continue
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if len(cells) < 2 or not cells[0]:
            raise InputError(f"{path}, line {number}: no name, or no tab after it. {_FORMAT}")
        # Enrichr writes a weight after each gene of some libraries, as in TP53,1.0.
        own = GeneSet(cells[0], cells[1], frozenset(filter(None, (cell.partition(",1.0")[0] for cell in cells[2:]))))
        if found.setdefault(own.name, own).genes != own.genes:
            raise InputError(f"{path}, line {number}: a second set is named {own.name[:60]!r}. Rename or merge them.")
    if not any(own.genes for own in found.values()):
        raise InputError(f"{path}: no set has any genes. {_FORMAT}")
    return list(found.values())
