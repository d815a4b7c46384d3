// Each part of the page watches the view's state. The collapsible sections (folds) come first, since plots
// are drawn only in those that are open.

import "switches";
import "sweeps";
import "sorting";
import "answer";
import "search";
import "explore";
import { sources } from "sources";
import { start } from "state";

await start();
for (const source of sources) await source.named(); // so that the first search is as quick as the next
