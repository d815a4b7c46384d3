"""Keeping the sender's folders out of figures and pages, which get passed on."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

PROSE = ("source", "reason", "warnings", "notes", "detail", "options", "implementation", "values")  # columns
_FOLDERS = re.compile(r"(?<![\w:/.~<)\]}-])/(?:[^\s/'\"]+/)+")


class PathHider:
    """Cuts each absolute path down to its last name. One with a space is found only if `known` has its folder."""

    def __init__(self, known: Iterable[object]) -> None:
        paths = [Path.home() / "file", *(PurePath(text) for text in _texts(list(known)) if text.startswith("/"))]
        folders = {f"{folder}/" for path in paths for folder in (path, *path.parents) if " " in str(folder)}
        self._spaced = sorted(folders, key=len, reverse=True)

    def __call__(self, content: Any) -> Any:
        """Text, or lists and dicts that hold it."""
        if isinstance(content, dict):
            return {name: self(value) for name, value in content.items()}
        if isinstance(content, list | tuple):
            return list(map(self, content))
        if not isinstance(content, str) or "/" not in content:
            return content
        for folder in self._spaced:
            content = content.replace(folder, "/folder/")
        return _FOLDERS.sub("", content)


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _texts(part)
    else:
        yield str(content)
