"""Panels of horizontal bars that share their rows. Position names a bar, so no colour has to be told apart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from clustrobust.report.figures import canvas as c
from clustrobust.report.figures.canvas import Canvas, text_width, wrap
from clustrobust.report.figures.wording import decimal

GAP = 0.13
MOST_PANELS = 8  # side by side
LABEL_WIDTH = 1.7
NARROWEST_WITH_TEXT = 0.8
HATCH = {"hatch": "//////", "edgecolor": c.BLUE, "linewidth": 0.4}


@dataclass(frozen=True)
class Bar:
    value: float | None
    text: str = ""  # beside the panel, where there is room
    missing: str = ""  # why there is no value
    failed: bool = False
    trivial: bool = False  # rests on a sweep of one run
    published: float | None = None
    interval: tuple[float, float] | None = None
    dots: Sequence[float] = ()


@dataclass(frozen=True)
class Panel:
    title: str
    bars: Sequence[Bar]
    ticks: Sequence[float] = (0, 0.25, 0.5, 0.75, 1)
    caption: str = ""


def ticks_for(bars: Iterable[Bar], steps: int = 4) -> list[float]:
    """Round numbers that span zero and everything that the bars show."""
    values = [0.0, *(value for bar in bars for value in (bar.value, bar.published, *bar.dots) if value is not None)]
    high = max(values) if any(values) else 1
    return [round(float(tick), 10) for tick in MaxNLocator(steps, steps=[1, 2, 5, 10]).tick_values(min(values), high)]


def draw_panels(canvas: Canvas, rows: Sequence[str], panels: Sequence[Panel], label_width: float = LABEL_WIDTH) -> None:
    """Draw the panels side by side, in several bands if they are many."""
    labels = [wrap(row, label_width) for row in rows]
    left = c.MARGIN + max(text_width(line) for label in labels for line in label) + GAP
    across = math.ceil(len(panels) / math.ceil(len(panels) / MOST_PANELS))
    step = (c.WIDTH - c.MARGIN - left + GAP) / across
    padding = 0.035 if len(rows) > 12 else 0.08
    heights = [len(label) * c.LINE + padding for label in labels]
    text_room = max(text_width(bar.text, c.SMALL) for panel in panels for bar in panel.bars) + 0.07
    if step - GAP - text_room < NARROWEST_WITH_TEXT:
        text_room = 0
    for start in range(0, len(panels), across):
        band = panels[start : start + across]
        size = c.SMALL if across > 4 else c.SIZE
        titles = [wrap(panel.title, step - 0.04, size, bold=True) for panel in band]
        top = canvas.y + (max(map(len, titles)) * c.LINE + 0.03 if band[0].title else 0)
        middles = [top + sum(heights[:number]) + height / 2 for number, height in enumerate(heights)]
        bottom = top + sum(heights)
        for label, middle in zip(labels, middles, strict=True):
            canvas.lines(left - GAP, middle, label, ha="right")
        caption_lines = 0
        for number, (panel, title) in enumerate(zip(band, titles, strict=True)):
            x, width = left + number * step, step - GAP - text_room
            canvas.lines(x, top - 0.03 - len(title) * c.LINE / 2, title, size=size, bold=True)
            _axis(canvas, panel.ticks, x, width, top, bottom)
            for bar, middle in zip(panel.bars, middles, strict=True):
                _bar(canvas, bar, panel.ticks, x, width, middle)
                if text_room:
                    canvas.text(x + width + 0.07, middle, bar.text, size=c.SMALL)
            caption = wrap(panel.caption, step - 0.04, c.SMALL) if panel.caption else []
            centre = bottom + 0.16 + len(caption) * c.LINE / 2
            canvas.lines(x + width / 2, centre, caption, size=c.SMALL, color=c.GREY, ha="center")
            caption_lines = max(caption_lines, len(caption))
        canvas.y = bottom + 0.24 + caption_lines * c.LINE


def draw_key(canvas: Canvas, panels: Sequence[Panel], ours: str) -> None:
    """Explain the marks that the panels use, unless plain bars are all there is."""
    bars = [bar for panel in panels for bar in panel.bars]
    entries = [(Bar(1), ours)]
    if any(bar.published is not None for bar in bars):
        entries.append((Bar(None, published=0.5), "published (digitised)"))
    if any(bar.interval for bar in bars):
        entries.append((Bar(None, interval=(0, 1)), "95% bootstrap interval"))
    if any(bar.dots for bar in bars):
        entries.append((Bar(None, dots=[0.5]), "one dataset"))
    if any(bar.trivial for bar in bars):
        entries.append((Bar(1, trivial=True), "includes a single run, whose R is 1"))
    if len(entries) == 1:
        return
    x, y = c.MARGIN, canvas.y + c.LINE / 2
    for bar, words in entries:
        _bar(canvas, bar, (0, 1), x, 0.18, y)
        canvas.text(x + 0.23, y, words, size=c.SMALL)
        x += 0.42 + text_width(words, c.SMALL)
    canvas.y += c.LINE


def _axis(canvas: Canvas, ticks: Sequence[float], x: float, width: float, top: float, bottom: float) -> None:
    canvas.box(x, top, width, bottom - top, c.WASH)
    for number, tick in enumerate(ticks):
        at = x + width * number / (len(ticks) - 1)
        canvas.line([at, at], [top, bottom], c.GREY if tick == 0 else "white", 0.6, zorder=1.6 if tick == 0 else 1.2)
        end = {0: "left", len(ticks) - 1: "right"}.get(number)
        if end or width > 1.5:
            side = end if len(f"{ticks[-1]:g}") > 3 or width < 1 else None  # inside, where neighbours are close
            label = f"{tick:,g}".replace("-", "\N{MINUS SIGN}")
            canvas.text(at, bottom + 0.085, label, size=c.SMALL, color=c.GREY, ha=side or "center")


def _bar(canvas: Canvas, bar: Bar, ticks: Sequence[float], x: float, width: float, y: float) -> None:
    def at(value: float) -> float:
        return x + width * (value - ticks[0]) / (ticks[-1] - ticks[0])

    if bar.value is not None:
        look = HATCH if bar.trivial else {}
        fill = "white" if bar.trivial else c.PALE_BLUE
        canvas.box(at(0), y - 0.055, at(bar.value) - at(0), 0.11, fill, zorder=1.5, **look)
        canvas.line([at(bar.value)] * 2, [y - 0.055, y + 0.055], c.BLUE, 1.2, solid_capstyle="butt")
    if bar.missing:
        words = f"\N{MULTIPLICATION SIGN} {bar.missing}" if bar.failed else bar.missing
        size = min(c.SMALL, c.SMALL * (width - 0.04) / text_width(words, c.SMALL))
        canvas.text(x + 0.03, y, words, size=size, color=c.VERMILION if bar.failed else c.GREY)
    if bar.interval:
        canvas.line([at(end) for end in bar.interval], [y, y], c.INK, 0.7, marker="|", ms=3.5, mew=0.7)
    if bar.dots:
        canvas.points([at(dot) for dot in bar.dots], [y] * len(bar.dots), "o", 1.5, c.INK, c.INK)
    if bar.published is not None and not bar.missing:
        canvas.points([at(bar.published)], [y], "D", 3.2, "white", c.INK)


def with_published(value: float | None, published: float | None, places: int) -> str:
    """A bar's text: our number, then the paper's after its mark."""
    ours = "" if value is None else decimal(value, places)
    return ours if published is None else f"{ours}  \N{WHITE DIAMOND}{decimal(published, places)}".strip()
