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
        raise InputError(f"{path}: this is a workbook or a zip archive. Save it as text. {_FORMAT}")
    found: dict[str, GeneSet] = {}
    for number, line in enumerate(text.lines, 1):
        if line.startswith("#") or not line.strip():
            continue
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if len(cells) < 2 or not cells[0]:
            raise InputError(f"{path}, line {number}: the line does not start with a name and a tab. {_FORMAT}")
        # Enrichr writes a weight after each gene of some libraries, as in TP53,1.0.
        genes = frozenset(filter(None, (cell.partition(",1.0")[0] for cell in cells[2:])))
        name, description = cells[:2]
        if name not in found:
            found[name] = GeneSet(name, description, genes)
        elif found[name].genes != genes:
            raise InputError(f"{path}, line {number}: a second set is named {name[:60]!r}. Rename or merge them.")
    if not any(gene_set.genes for gene_set in found.values()):
        raise InputError(f"{path}: no set has any genes. {_FORMAT}")
    return list(found.values())
