"""Runs the algorithms as jobs do, with BLAS on one thread, and orders the tests."""

import os

import pytest

from clustrobust.installation import ONE_THREAD

os.environ.update(ONE_THREAD)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker is left alone with one at the end."""
    for item in items:
        if "launched" in item.fixturenames:  # a browser
            item.add_marker("slow")
    items.sort(key=lambda item: (item.path.parent.name != "page", item.path.parent.name != "workflow"))
