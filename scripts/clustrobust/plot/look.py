"""What all the plots share: colours, and an Axes to draw into."""

from matplotlib import rcParams
from matplotlib.axes import Axes

INK, GREY, RULE, WASH = "#1c2530", "#59636e", "#c9cfd6", "#f2f4f6"
BLUE, PALE_BLUE, VERMILION = "#0072b2", "#8ec4e6", "#b34700"


def literal(name: str) -> str:
    """A user's name, in which "$" never starts mathematics."""
    return name.replace("$", r"\$") if rcParams["text.parse_math"] else name


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's Axes, or else that of a new figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # chooses a backend, which a caller with an Axes has no need of

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]
