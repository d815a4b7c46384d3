"""Runs the algorithms as jobs do, with BLAS on one thread."""

import os

from clustrobust.installation import ONE_THREAD

os.environ.update(ONE_THREAD)
