"""Where this installation's files are, and the environment that its jobs get."""

import contextlib
import hashlib
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# The workflow's own files are inside an installed package, and around the library in a checkout.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SCRIPTS = ROOT / "scripts"
CACHE = platformdirs.user_cache_path("clustrobust")
# BLAS results differ in their last bits with its thread count, so algorithms divide their work into blocks instead.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


def library_alone() -> Path:
    """A folder from which another Python can import this library, and none of the packages installed beside it."""
    link = CACHE / "library" / hashlib.sha256(bytes(PACKAGE)).hexdigest()[:20] / PACKAGE.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(PACKAGE)
    return link.parent
