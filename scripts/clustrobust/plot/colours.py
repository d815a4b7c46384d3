"""The figures' colours and colour scales. The report page uses some too, so this module imports no matplotlib."""

from collections import Counter
from collections.abc import Iterable
from colorsys import hls_to_rgb

from clustrobust._utils.text import natural_order

INK, GREY, RULE, BACKGROUND = "#1c2530", "#59636e", "#c9cfd6", "#f2f4f6"
BLUE, PALE_BLUE, DARK_BLUE = "#0072b2", "#8ec4e6", "#003a63"
VERMILION, PALE_ORANGE = "#b34700", "#ffe9c7"

HEAT_MAP_LIMIT = 2.5  # standard deviations from the mean, at which a heat map's colour is strongest
HEAT_MAP_KEY = (
    "Red is above the mean and blue is below it. "
    f"Colours are strongest at {HEAT_MAP_LIMIT} standard deviations or more."
)

MOST_CURVES = 10  # of survival, whose colours can be told apart
NO_GROUP = "#b8bdc3"
MEASUREMENT_RAMP = ["#fde725", "#5ec962", "#21918c", "#3b528b", "#440154"]  # from low to high
CONSENSUS_RAMP = ["#ffffff", PALE_BLUE, DARK_BLUE]

# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
_CLUSTERS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8e6bbf", "#b5b518"),
    *("#a0623c", "#17becf", "#e7408b", "#4d7c0f", "#24347d", "#f5a9a0", "#7b1f3a", "#8fd694"),
)
# Known labels have other colours, so that a group is not taken for the cluster of its colour.
_GROUPS = (
    *("#332288", "#ddcc77", "#882255", "#88ccee", "#117733", "#ee8866", "#aa4499", "#44bb99", "#663311", "#ffaabb"),
    *("#999933", "#3d3d3d", "#bbcc33", "#7777dd", "#cc3311", "#006d77", "#e4c1f9", "#ffb000", "#5c6b73", "#00e0c0"),
)


def cluster_colour(number: int) -> str:
    """Clusters are numbered from 1. Later hues go round by the golden angle, so that no colour is used twice."""
    if number <= len(_CLUSTERS):
        return _CLUSTERS[number - 1]
    channels = hls_to_rgb(number * 0.381966 % 1, (0.35, 0.5, 0.68)[number % 3], 0.65)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def group_colours(groups: Iterable[str]) -> dict[str, str]:
    """For a label's groups, in order of their names. If there are too many, only the largest get a colour."""
    largest = sorted((name for name, _ in Counter(groups).most_common(len(_GROUPS))), key=natural_order)
    return dict(zip(largest, _GROUPS, strict=False))
