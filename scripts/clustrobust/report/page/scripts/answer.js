// The plot beside each verdict, and the button that saves its clusters.

import { all, redraw } from "dom";
import { colouredMap, consensusOf, eigengenesOf } from "pictures";
import { sourceOf } from "sources";
import { watchKeys } from "state";

const PICTURES = { gene: eigengenesOf, sample: consensusOf, cell: (source, clustering) => colouredMap(source, clustering) };

watchKeys(["names"], async (view) => {
  for (const holder of all("[data-picture]")) {
    const source = await sourceOf(holder.dataset.picture).opened();
    redraw(holder, PICTURES[source.unit](source, source.clusterings[0], view));
  }
});

for (const button of all("[data-save]")) {
  button.addEventListener("click", async () => {
    const source = await sourceOf(button.dataset.save).opened();
    source.save(source.clusterings[0]);
  });
}
