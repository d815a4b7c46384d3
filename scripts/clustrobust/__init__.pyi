from clustrobust import estimators as estimators
from clustrobust import plot as plot
from clustrobust.api.choosing import choose as choose
from clustrobust.api.loading import load as load
from clustrobust.api.reading import read as read
from clustrobust.api.sweeping import sweep as sweep
from clustrobust.errors import InputError as InputError
from clustrobust.metrics.labels import robustness as robustness

__version__: str
