import errno
import fcntl

import pytest

from clustrobust.errors import ClustrobustError
from clustrobust.store.layout import Layout
from clustrobust.store.lock import locked


def test_one_run_at_a_time_has_the_lock(tmp_path):
    with locked(Layout(tmp_path)), pytest.raises(ClustrobustError, match="another run"), locked(Layout(tmp_path)):
        pass
    with locked(Layout(tmp_path)) as lock:
        assert lock > 0


def test_a_file_system_without_locks_gives_a_warning(tmp_path, monkeypatch, capsys):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with locked(Layout(tmp_path)):
        assert "cannot be locked (Function not implemented)" in capsys.readouterr().err
