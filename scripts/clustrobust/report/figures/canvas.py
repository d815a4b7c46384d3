"""A sheet that is drawn on from the top down, in inches, and cut to length when saved.

Names of any length and number need a layout that is known before drawing. That also spares matplotlib's own
layout passes and axes, which would take most of the time.
"""

import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from clustrobust.files import atomic, write_tsv
from clustrobust.report.results import Results, Row

WIDTH = 7.2  # a journal's full page width
MARGIN = 0.12
INNER = WIDTH - 2 * MARGIN
SIZE = 7.5  # points
SMALL = 6.5
LINE = 0.135  # height of a line of text
INK, GREY, RULE, WASH = "#1c2530", "#59636e", "#c9cfd6", "#f2f4f6"
BLUE, PALE_BLUE, VERMILION = "#0072b2", "#8ec4e6", "#b34700"

# Ignores the user's matplotlibrc; TrueType keeps a PDF's text editable; "$" is never mathematics.
STYLE: list[Any] = ["default", {"pdf.fonttype": 42, "text.parse_math": False, "hatch.linewidth": 0.5}]


@cache
def text_width(text: str, size: float = SIZE, bold: bool = False) -> float:
    font = FontProperties(family="DejaVu Sans", size=size, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def wrap(text: str, width: float, size: float = SIZE, bold: bool = False) -> list[str]:
    """Lines no wider than `width`. Nothing is cut off, so that two long names stay distinct."""
    lines = [" ".join(text.split())]
    while (widest := max(text_width(line, size, bold) for line in lines)) > width + 1e-6:
        longest = max(map(len, lines))
        if longest == 1:
            break
        lines = textwrap.wrap(text, max(1, min(longest - 1, int(longest * width / widest))))
    return lines


class Canvas:
    """`y` is how far down the drawing has come."""

    def __init__(self, title: str, subtitle: str) -> None:
        self.figure = Figure()
        self._flip = Affine2D()
        self._inches = self._flip + self.figure.dpi_scale_trans
        self.y = MARGIN
        self.paragraph(title, size=10, color=INK, bold=True)
        self.paragraph(subtitle, size=SIZE)
        self.y += 0.1

    def text(
        self, x: float, y: float, text: str, *, size: float = SIZE, color: str = INK, bold: bool = False, **look: Any
    ) -> None:
        """One line, centred on `y`."""
        if text:
            weight = "bold" if bold else "normal"
            baseline = y + 0.36 * size / 72
            self.figure.text(x, baseline, text, size=size, color=color, weight=weight, transform=self._inches, **look)

    def lines(self, x: float, y: float, lines: Sequence[str], **look: Any) -> None:
        """Several lines, the block centred on `y`."""
        for number, line in enumerate(lines):
            self.text(x, y + (number - (len(lines) - 1) / 2) * LINE, line, **look)

    def paragraph(self, text: str, *, size: float = SMALL, color: str = GREY, bold: bool = False) -> None:
        for line in wrap(text, INNER, size, bold):
            self.text(MARGIN, self.y + size / 100, line, size=size, color=color, bold=bold)
            self.y += size / 50

    def notes(self, notes: Iterable[str]) -> None:
        self.y += 0.06
        for note in filter(None, notes):
            self.paragraph(note)

    def line(
        self, xs: Sequence[float], ys: Sequence[float], color: str = RULE, width: float = 0.5, **look: Any
    ) -> None:
        self.figure.add_artist(Line2D(xs, ys, color=color, linewidth=width, transform=self._inches, **look))

    def points(self, xs: Sequence[float], ys: Sequence[float], marker: str, size: float, fill: str, edge: str) -> None:
        self.line(xs, ys, edge, linestyle="", marker=marker, ms=size, mfc=fill, mew=0.7, zorder=2.5)

    def box(self, x: float, y: float, width: float, height: float, fill: str, **look: Any) -> None:
        look = {"linewidth": 0} | look
        self.figure.add_artist(Rectangle((x, y), width, height, facecolor=fill, transform=self._inches, **look))

    def save(self, results: Results, name: str, columns: Sequence[str], numbers: Iterable[Row]) -> None:
        """Write figures/<name> as PNG and PDF, with its numbers as TSV."""
        height = self.y + MARGIN
        self.figure.set_size_inches(WIDTH, height)
        self._flip.clear().scale(1, -1).translate(0, height)
        with atomic(results.figure(name, "png")) as scratch:
            self.figure.savefig(scratch, dpi=300, pil_kwargs={"compress_level": 3})
        with atomic(results.figure(name, "pdf")) as scratch:
            self.figure.savefig(scratch, metadata={"CreationDate": None})
        write_tsv(results.figure(name, "tsv"), columns, ([row.get(column) for column in columns] for row in numbers))
