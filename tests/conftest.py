"""Runs the library as jobs do: BLAS on one thread, and compiled kernels that match today's code."""

import hashlib
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[variable] = "1"
