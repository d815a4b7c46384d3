"""The packages that only single cells need."""

from collections.abc import Iterator
from contextlib import contextmanager

from clustrobust.errors import ClustrobustError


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
