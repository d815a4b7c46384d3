"""Problems that reach the user as one short message, without a traceback."""

from collections.abc import Iterator


class ClustrobustError(Exception):
    """A step that cannot finish. The message gives the cause and, where there is one, the remedy."""

    status = "failed"


class InputError(ClustrobustError, ValueError):
    """Bad input. The message names the file, the place in it and the remedy."""


class TooLargeError(ClustrobustError):
    """Work past a stated limit. The message says what it needs."""

    status = "too_large"


class NotApplicableError(ClustrobustError):
    """A method that cannot apply to this dataset, so that trying again would not help."""

    status = "skipped"


def outcome_of(error: Exception) -> tuple[str, str]:
    """The status and the reason for a step that raised this."""
    if isinstance(error, ClustrobustError):
        return error.status, str(error)
    if isinstance(error, MemoryError):
        return "too_large", f"Out of memory. {error}"
    return "failed", f"{type(error).__name__}: {error}"


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    """The error, what caused it, and so on."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
