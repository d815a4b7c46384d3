from types import SimpleNamespace

import pytest

from project import shared_folder
from report.page import real
from report.page.driver import Reader
from validation import browsers


@pytest.fixture(scope="module", params=browsers.PROGRAMS)
def launched(request, tmp_path_factory):
    if not browsers.find(request.param):
        pytest.skip(f"the browser tests need {' and '.join(browsers.PROGRAMS[request.param])}")
    downloads = tmp_path_factory.mktemp("downloads")
    with browsers.launch(request.param, downloads) as browser:
        yield Reader(browser, downloads)


@pytest.fixture
def reader(launched):
    launched.errors.clear()
    yield launched
    # Firefox reports it when the page's policy disarms JupyterLab's base address, as it is meant to.
    assert [error for error in launched.errors if "base-uri" not in error] == []


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    folder = shared_folder(tmp_path_factory, "private", lambda top: real.make_all(top / "my data")) / "my data"
    return SimpleNamespace(
        study=folder / "study" / "results" / "sheet", **{name: folder / name for name in real.CHOICES}
    )
