"""How a dataset was read, in words. The Snakefile uses it, so it imports no numpy."""

from collections.abc import Iterator, Sequence

from clustrobust.data.geo.accessions import is_platform
from clustrobust.data.notes import LeftOut, listing
from clustrobust.folder.status import Facts
from clustrobust.study.estimates import Estimate
from clustrobust.terminal import aligned

MOST_NAMES = 12


def preview(name: str, prepared: Facts, needs: Sequence[Estimate]) -> str:
    """`prepared` is the record that `prepare` gives."""
    costs = [
        [need.algorithm, _duration(need.seconds), "" if need.memory_mb is None else f"{need.memory_mb:,} MB", need.note]
        for need in needs
    ]
    shape, facts = (_cell_shape, _cell_facts) if "cells" in prepared else (_shape, _facts)
    return "\n".join(
        [
            f"{name}: {shape(prepared)}",
            *(f"  {line}" for line in aligned(list(facts(prepared)))),
            "  Rough time on one core, and memory:",
            *(f"    {line}" for line in aligned(costs)),
            *(f"  Warning: {warning}" for warning in prepared["warnings"]),
        ]
    )


def _shape(prepared: Facts) -> str:
    return f"{prepared['items']:,} items x {prepared['samples']:,} samples"


def _cell_shape(prepared: Facts) -> str:
    genes = prepared["cells"]["genes"]
    return f"{prepared['items']:,} cells" + f" x {genes:,} genes" * bool(genes)


def _cell_facts(prepared: Facts) -> Iterator[tuple[str, str]]:
    yield "First ids", listing(prepared["first_ids"])
    yield "Start", prepared["transform_reason"]
    for heading, names in (("Embeddings", "other_embeddings"), ("Columns", "columns")):
        yield from [(heading, listing(prepared["cells"][names], MOST_NAMES))] * bool(prepared["cells"][names])
    yield from _left_out(prepared)
    yield (
        "Usable",
        f"{prepared['usable']:,} cells" + f"; {prepared['too_sparse']:,} have no counts" * bool(prepared["too_sparse"]),
    )


def _left_out(prepared: Facts) -> Iterator[tuple[str, str]]:
    for entry in (LeftOut(**fields) for fields in prepared["left_out"]):
        yield "Left out", f"{entry.what} {entry.reason}: {entry.listed()}"


def _facts(prepared: Facts) -> Iterator[tuple[str, str]]:
    column = f" (column {prepared['id_column']!r})" if prepared["id_column"] else ""
    yield "First ids", listing(prepared["first_ids"]) + column
    yield "Symbols", _symbols(prepared)
    yield "Samples", listing(prepared["sample_names"], MOST_NAMES)
    for factor, levels in prepared["sample_groups"].items():
        yield "Groups", f"{factor!r}: {listing(list(dict.fromkeys(filter(None, levels))))}"
    yield from _left_out(prepared)
    yield "Transform", f"{prepared['transform']} ({prepared['transform_reason']})"
    if prepared["scale"] == "rows":
        yield "Scale", "each item has mean 0 and standard deviation 1"
    yield "Usable", _usable(prepared)
    lost = f"; log2 made gaps of {prepared['non_positive']:,} values that were not above 0"
    yield "Gaps", f"{prepared['gaps']:,} in the usable items{lost if prepared['non_positive'] else ''}"


def _symbols(prepared: Facts) -> str:
    if prepared["with_symbol"]:
        return f"for {prepared['with_symbol']:,} items"
    return f"none; --symbols {prepared['platform']} fetches them" if is_platform(prepared["platform"]) else "none"


def _usable(prepared: Facts) -> str:
    filters = ["under 1 CPM"] * (prepared["transform"] == "logcpm") + ["not among the top"] * bool(prepared["top"])
    reasons = {
        "too_sparse": f"have fewer than {prepared['min_samples']} values",
        "constant": "are constant",
        "filtered": f"are {' or '.join(filters)}",
    }
    set_aside = [f"{prepared[count]:,} {reason}" for count, reason in reasons.items() if prepared[count]]
    return "; ".join([f"{prepared['usable']:,} items", *set_aside])


def _duration(seconds: int | None) -> str:
    if seconds is None:
        return ""
    if seconds < 120:
        return f"{seconds} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
