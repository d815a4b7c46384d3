"""How a result shows itself, in a terminal and in a notebook."""

from dataclasses import dataclass
from html import escape
from math import isnan

import pandas as pd

MOST_ROWS = 30


@dataclass(frozen=True, eq=False)
class Display:
    title: str
    facts: list[tuple[str, str]]
    table: pd.DataFrame
    footer: str

    def text(self) -> str:
        facts = "\n".join(f"{name:<14}{value}" for name, value in self.facts)
        table = "" if self.table.empty else self.table.map(_cell).to_string(max_rows=MOST_ROWS, index=False)
        return "\n\n".join(filter(None, [self.title, facts, table, self.footer]))

    def html(self) -> str:
        left = 'style="text-align: left"'
        facts = "".join(f"<tr><th {left}>{name}</th><td {left}>{escape(value)}</td></tr>" for name, value in self.facts)
        table = "" if self.table.empty else self.table.map(_cell).to_html(max_rows=MOST_ROWS, index=False, border=0)
        # Jupyter would typeset text between two $ signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>'
            f"<table>{facts}</table>{table}<p>{escape(self.footer)}</p></div>"
        )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.3f}"
    return str(value)
