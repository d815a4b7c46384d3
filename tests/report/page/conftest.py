import pytest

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
    assert launched.errors == []
