"""Runs the algorithms as jobs do, with BLAS on one thread, and orders the tests."""

import os

from clustrobust.installation import ONE_THREAD

os.environ.update(ONE_THREAD)


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("workflow", "page"))
