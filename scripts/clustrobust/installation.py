"""Where this installation's files are, the environment that its jobs get, and its optional packages."""

import contextlib
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from clustrobust.errors import ClustrobustError

PACKAGE = Path(__file__).resolve().parent
# The workflow's own files are inside an installed package, and around the library in a checkout.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SCRIPTS = ROOT / "scripts"
CACHE = platformdirs.user_cache_path("clustrobust")
# BLAS results differ in their last bits with its thread count, so algorithms divide their work into blocks instead.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


# Where this installation's files are, and the environment that its jobs get.


def library_alone() -> Path:
    """A folder from which another Python can import this library, and none of the packages installed beside it."""
    link = CACHE / "library" / hashlib.sha256(bytes(PACKAGE)).hexdigest()[:20] / PACKAGE.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(PACKAGE)
    return link.parent


# The packages that only single cells need.


@contextmanager
def cells_extra(purpose: str) -> Iterator[None]:
    """Goes around an import, and says what to install if it fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ClustrobustError(
            f'{purpose} needs {error.name}, which is not installed. Run `pip install ".[cells]"` in your clone of '
            'clustrobust, or `pip install "clustrobust[cells]"` where it is installed already.'
        ) from None
