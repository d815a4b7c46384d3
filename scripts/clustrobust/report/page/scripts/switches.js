// The collapsible sections (folds), the measure that the table of scores shows, and the theme.

import { all, byId } from "dom";
import { change, currentView, watch, watchKeys } from "state";

const folds = all("[data-fold]");
const openAtFirst = new Set(folds.filter((fold) => fold.open));

function setFolds(view) {
  const [open, shut] = [view.getAll("open"), view.getAll("shut")];
  for (const fold of folds) fold.toggleAttribute("open", openAtFirst.has(fold) ? !shut.includes(fold.dataset.fold) : open.includes(fold.dataset.fold));
}

for (const fold of folds) {
  fold.querySelector("summary").addEventListener("click", (event) => {
    event.preventDefault();
    const [key, name] = [openAtFirst.has(fold) ? "shut" : "open", fold.dataset.fold];
    const others = currentView().getAll(key).filter((other) => other !== name);
    change({ [key]: fold.open === openAtFirst.has(fold) ? [...others, name] : others, at: name });
  });
}

function setMeasure(view) {
  const choices = all("input[name=measure]");
  const chosen = choices.find((choice) => choice.value === view.get("measure")) ?? choices[0];
  if (chosen) chosen.checked = true;
  for (const table of all("[data-measure]")) table.hidden = table.previousElementSibling.hidden = table.dataset.measure !== chosen.value;
}

document.querySelector(".switch")?.addEventListener("change", (event) => change({ measure: event.target.value }));

byId("theme").addEventListener("click", () => {
  const theme = currentView().get("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  change({ theme: theme === "dark" ? "light" : "dark" });
});

watch(setFolds);
watchKeys(["measure"], setMeasure);
watchKeys(["theme"], (view) => (document.documentElement.dataset.theme = view.get("theme") ?? ""));

addEventListener("beforeprint", () => folds.forEach((fold) => (fold.open = true)));
addEventListener("afterprint", () => setFolds(currentView()));
