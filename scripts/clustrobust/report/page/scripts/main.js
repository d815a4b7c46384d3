// Each part of the page watches the view's state. The collapsible sections (folds) come before the plots, which
// are drawn only in those that are open.

import "tables";
import "switches";
import "sweeps";
import "answer";
import "search";
import "explore";
import { sources } from "sources";
import { start } from "state";

await start();
// So that the first search is as quick as the next.
setTimeout(async () => {
  for (const source of sources) await source.searchable();
}, 300);
