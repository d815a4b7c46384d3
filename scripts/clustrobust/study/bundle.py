"""Where the workflow is, for a Snakefile that uses it as a module."""

from clustrobust.installation import PACKAGE, ROOT

__all__ = ["PACKAGE", "ROOT"]
