// The plot beside each verdict, and the button that saves its clusters.

import { all, show } from "dom";
import { colouredMap, consensusOf, eigengenesOf } from "pictures";
import { sourceOf } from "sources";
import { watchKeys } from "state";

const PICTURES = { gene: eigengenesOf, sample: consensusOf, cell: colouredMap };

watchKeys([], async () => {
  for (const holder of all("[data-picture]")) {
    const source = await sourceOf(holder.dataset.picture).opened();
    show(holder, PICTURES[source.unit](source, source.clusterings[0]));
  }
});

for (const button of all("[data-save]")) {
  button.addEventListener("click", async () => {
    const source = await sourceOf(button.dataset.save).opened();
    source.save(source.clusterings[0]);
  });
}
