"""Runs the library as jobs do: BLAS on one thread, and compiled kernels that match today's code."""

import os

from clustrobust.study.bundle import PACKAGE
from clustrobust.study.fingerprint import code_hash
from clustrobust.study.plan import job_environment

os.environ.update(job_environment(code_hash(*sorted(PACKAGE.rglob("*.py")))))
