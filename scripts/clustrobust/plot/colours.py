"""The figures' colours and colour scales. The report page uses some too, so this module imports no matplotlib."""

INK, GREY, RULE, BACKGROUND = "#1c2530", "#59636e", "#c9cfd6", "#f2f4f6"
BLUE, PALE_BLUE, DARK_BLUE = "#0072b2", "#8ec4e6", "#003a63"
VERMILION, PALE_ORANGE = "#b34700", "#ffe9c7"

HEAT_MAP_LIMIT = 2.5  # standard deviations from the mean, at which a heat map's colour is strongest
HEAT_MAP_KEY = (
    "Red is above the mean and blue is below it. "
    f"Colours are strongest at {HEAT_MAP_LIMIT} standard deviations or more."
)
