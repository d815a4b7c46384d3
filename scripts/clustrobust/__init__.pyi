from clustrobust import estimators as estimators
from clustrobust import plot as plot
from clustrobust.api.choose import choose as choose
from clustrobust.api.choose import grade as grade
from clustrobust.api.load import load as load
from clustrobust.api.read import read as read
from clustrobust.api.robustness import robustness as robustness
from clustrobust.api.sweep import sweep as sweep
from clustrobust.errors import InputError as InputError

__version__: str
