"""Tables and diagrams: drawn from the top down in inches, and scaled, text and all, to fit their Axes."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from clustrobust.plot.look import GREY, INK, RULE, axes_for

WIDTH = 6.96  # a journal's full page, less the margins
SIZE, SMALL = 7.5, 6.5  # points
LINE = 0.135  # height of a line of text
FONT = "DejaVu Sans"  # comes with matplotlib, so that text has the same width everywhere


@cache
def text_width(text: str, size: float = SIZE, bold: bool = False) -> float:
    font = FontProperties(family=FONT, size=size, weight="bold" if bold else "normal")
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


class _ScaledText(Text):
    full_size: float  # in points, where a unit of the Axes is an inch long

    def draw(self, renderer: RendererBase) -> None:
        inch = self.get_transform().get_matrix()[0, 0] / renderer.points_to_pixels(72)
        self.set_fontsize(max(1, round(self.full_size * inch, 2)))
        super().draw(renderer)


class Drawing:
    """`y` is how far down the drawing has come."""

    def __init__(self, ax: Axes | None) -> None:
        self.ax, self._own_figure = axes_for(ax, WIDTH, 3), ax is None
        self.ax.set(xticks=[], yticks=[])
        self.ax.set_axis_off()
        self.y = 0.0

    def text(self, x: float, y: float, text: str, size: float = SIZE, bold: bool = False, **look: Any) -> None:
        """Lines of text, the block centred on `y`."""
        lines = text.splitlines()
        look = {"color": INK, "family": FONT, "size": size, "weight": "bold" if bold else "normal", **look}
        for number, line in enumerate(lines):
            baseline = y + (number - (len(lines) - 1) / 2) * LINE + 0.36 * size / 72
            artist = _ScaledText(x, baseline, line, parse_math=False, clip_on=False, in_layout=False, **look)
            artist.full_size = size
            self.ax.add_artist(artist)

    def paragraph(self, text: str, size: float = SMALL, bold: bool = False, color: str = GREY) -> None:
        for line in wrap(text, WIDTH, size, bold):
            self.text(0, self.y + size / 100, line, size, bold, color=color)
            self.y += size / 50

    def notes(self, notes: Sequence[str]) -> None:
        self.y += 0.06
        for note in filter(None, notes):
            self.paragraph(note)

    def rule(self, color: str = RULE, width: float = WIDTH) -> None:
        self.ax.plot([0, width], [self.y] * 2, color=color, linewidth=0.6, clip_on=False)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, linewidth: float = 0, **look: Any
    ) -> None:
        self.ax.add_artist(Rectangle((x, y), width, height, facecolor=fill, linewidth=linewidth, **look))

    def finish(self, width: float = WIDTH) -> Axes:
        self.box(0, 0, width, self.y, "white", zorder=0)  # the ink is dark under any style
        self.ax.set(xlim=(0, width), ylim=(self.y, 0), aspect="equal", anchor="N")
        if self._own_figure and (figure := self.ax.get_figure(root=True)):
            figure.set_size_inches(1.3 * width, 1.3 * self.y + 0.1)
        return self.ax
