"""Puts the workflow into the wheel, under clustrobust/bundle, laid out as in a checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("Snakefile", "workflow", "config/*", "envs", "profiles", "resources/*.*", "scripts/*.py")
DEMO = "demo"  # its data are under the GPL, and only a clone runs it


class BundleWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version != "editable":
            for path in (found for pattern in BUNDLED for found in root.glob(pattern)):
                if path.stem != DEMO:
                    build_data["force_include"][str(path)] = f"clustrobust/bundle/{path.relative_to(root)}"
