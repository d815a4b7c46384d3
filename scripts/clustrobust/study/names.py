"""Dataset and algorithm names, which become file names."""

import unicodedata

from clustrobust.errors import InputError

MAX_BYTES = 150


def claim_name(name: str, taken: dict[str, str], place: str) -> None:
    """Refuse a name that cannot be a file name, or that a file system could confuse with one already `taken`."""
    if "/" in name or "\\" in name:
        raise InputError(f"{place}: the name {name!r} holds a path separator. Choose one without / or \\.")
    if not name.strip(". ") or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InputError(f"{place}: {name!r} cannot be a file name. Choose another.")
    if len(name.encode()) > MAX_BYTES:
        raise InputError(f"{place}: the name {name[:30]!r}... is longer than {MAX_BYTES} bytes. Shorten it.")
    folded = unicodedata.normalize("NFC", name).casefold()
    if folded in taken:
        raise InputError(f"{place}: the name {name!r} collides with {taken[folded]!r}. Rename one of them.")
    taken[folded] = name
