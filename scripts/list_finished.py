"""Lists the files to publish: those that their jobs have not left empty."""

import shutil
from pathlib import Path

from clustrobust.files import atomic
from clustrobust.store.layout import Layout, has_braces
from clustrobust.store.publish import copies_of, origin_of
from clustrobust.study.worker import Metadata, serve


def main(results: Path, group: str, parts: dict[str, list[str]], items: str | None) -> Metadata:
    layout, finished, copied = Layout(results), [], []
    for copy in (copy for dataset, listed in parts.items() for copy in copies_of(layout, group, dataset, listed)):
        source, _ = origin_of(layout, copy, items or "genes")
        if not source.stat().st_size:
            continue
        if has_braces(str(copy)):  # no rule can be asked for it
            with atomic(copy) as scratch:
                shutil.copyfile(source, scratch)
            copied.append(str(copy))
        else:
            finished.append(str(copy.relative_to(results)))
    return {"finished": finished, "also_wrote": copied}


serve(main)
