"""Picks a dataset's correlation threshold by the spectral method."""

from dataclasses import asdict
from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.graph.spectral import pick, scan
from clustrobust.study.worker import Work, progress, serve


def scan_grid(work: Work) -> dict[str, Any]:
    data, params = Expression.load(work.path("expression")), work.params
    rows = []
    for row in scan(
        data.matrix,
        data.min_samples,
        params["grid"],
        signed=params["signed"],
        threads=work.threads,
        **params["options"],
    ):
        rows.append(row)
        progress(f"threshold {row.threshold:.2f} done, {len(rows)} of {len(params['grid'])}")
    return {"rows": [asdict(row) for row in rows], "pick": pick(rows)}


serve(scan_grid)
