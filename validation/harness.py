"""Running an original R program on a matrix, and recording how a comparison came out."""

import functools
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Floats

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Check:
    part: str
    case: str
    requirement: str
    measured: str
    passed: bool | None  # None for a difference that is only reported


@functools.cache
def rscript_with(package: str) -> str | None:
    """The first Rscript that has `package`, among those in CLUSTROBUST_RSCRIPT (a list, like PATH)."""
    for rscript in os.environ.get("CLUSTROBUST_RSCRIPT", "Rscript").split(os.pathsep):
        probe = [rscript, "-e", f"quit(status = !nzchar(system.file(package = '{package}')))"]
        try:
            if subprocess.run(probe, capture_output=True, check=False).returncode == 0:
                return rscript
        except FileNotFoundError:
            continue
    return None


def run_r(
    script: str, package: str, inputs: Mapping[str, Floats], arguments: Sequence[object] = ()
) -> dict[str, Floats]:
    """Run validation/r/<script>.R, which gets and returns matrices through the functions in r/exchange.R."""
    rscript = rscript_with(package)
    if rscript is None:
        raise SystemExit(f"The R package {package} is not installed.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, matrix in inputs.items():
            np.concatenate([matrix.shape, matrix.ravel()]).astype(np.float64).tofile(folder / f"{key}.in")
        sources = "; ".join(f"source('{file}.R')" for file in ("exchange", script))
        command = [rscript, "-e", sources, name, *map(str, arguments)]
        subprocess.run(command, cwd=ROOT / "validation" / "r", check=True, stdout=subprocess.DEVNULL)
        stored = {path.stem: np.fromfile(path) for path in sorted(folder.glob("*.out"))}
    return {key: flat[2:].reshape(flat[:2].astype(int)) for key, flat in stored.items()}
