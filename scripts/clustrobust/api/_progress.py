"""The progress bar of a long call. It appears only once the call has taken a while, and goes when it ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from tqdm import tqdm

from clustrobust.selection.resampling import Progress

DELAY, TICK = 2, 0.5  # seconds
FORMAT = "{desc}: {n_fmt} of {total_fmt} steps done |{bar:15}| {elapsed}{postfix}"


class Bar:
    def __init__(self, bar: tqdm) -> None:
        self._bar, self._begun = bar, 0

    def step(self, name: str) -> Progress:
        """Begin the next step. It reports what it is doing to the function that is returned."""
        self._bar.n, self._begun = self._begun, self._begun + 1
        self._bar.set_postfix_str(name, refresh=False)
        return lambda text: self._bar.set_postfix_str(f"{name}: {text.removeprefix(f'{name}: ')}", refresh=False)


@contextmanager
def progress_bar(title: str, steps: int, is_wanted: bool) -> Iterator[Bar]:
    """A thread draws it, so that its clock runs on during a step that reports nothing."""
    has_ended = Event()
    with tqdm(desc=title, total=steps, bar_format=FORMAT, delay=DELAY, leave=False, miniters=0) as bar:

        def tick() -> None:
            while is_wanted and not has_ended.wait(TICK):
                bar.update(0)

        ticker = Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield Bar(bar)
        finally:
            has_ended.set()
            ticker.join()
