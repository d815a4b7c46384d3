// The view's state. It is kept in the address and nowhere else, so links, Back and reloading all show the same view.
//
//   at                   the section or fold to scroll to
//   open, shut           folds that differ from how the page starts; each may be repeated
//   measure, sort.NAME   the table of scores, and each table's order
//   numbers              the table in the dialog
//   find, item, list     the search, the match that is shown, and the pasted list
//   data, of, cluster    the dataset, the clustering and the cluster that are explored
//   colour, theme

import { all, byId } from "dom";

const REPEATED = ["open", "shut"];
const watchers = [];
let latestRender = 0;

const parse = (hash) => new URLSearchParams(/^#[^=]+$/.test(hash) ? `at=${hash.slice(1)}` : hash.slice(1));
const addressOf = (view) => `#${String(view).replaceAll("%2F", "/")}`;

export const currentView = () => parse(location.hash);
export const linkTo = (changes) => addressOf(new URLSearchParams(changes));

// A watcher gets the view, and may be asynchronous.
export const watch = (watcher) => watchers.push(watcher);

// For a watcher that follows only these keys. It also gets a function that says whether its view is still the latest.
export function watchKeys(keys, watcher) {
  let shown = null;
  watch((view) => {
    const wanted = JSON.stringify(keys.map((key) => view.get(key)));
    if (wanted === shown?.wanted) return shown.done;
    shown = { wanted };
    shown.done = Promise.resolve().then(() => watcher(view, () => shown.wanted === wanted));
    return shown.done;
  });
}

// An empty value removes its key. Typing replaces the entry in the history, and any other change adds one.
export function change(changes, { typing = false, scroll = false } = {}) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const one of [value].flat()) if (one) view.append(key, one);
  }
  rememberScroll();
  const isSame = String(view) === String(currentView());
  history[typing || isSame ? "replaceState" : "pushState"](scroll ? null : history.state, "", addressOf(view));
  return render(scroll);
}

async function render(scroll) {
  const view = currentView();
  const thisRender = ++latestRender;
  await Promise.all(watchers.map((watcher) => watcher(view)));
  if (thisRender !== latestRender) return;
  const at = view.get("at");
  const target = at && (byId(at) ?? all("[data-fold]").find((fold) => fold.dataset.fold === at));
  byId("lost").hidden = !at || Boolean(target);
  if (scroll && history.state) scrollTo(0, history.state.scroll);
  else if (scroll && target) target.scrollIntoView();
  else if (scroll) scrollTo(0, 0);
  document.body.dataset.view = location.hash;
}

const rememberScroll = () => history.replaceState({ scroll: scrollY }, "");

// A link names only what it changes, so that the rest of the view stays.
function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [view, named] = [currentView(), parse(link.hash)];
  const changes = Object.fromEntries([...named].filter(([key]) => !REPEATED.includes(key)));
  const opened = named.getAll("open");
  changes.open = [...new Set([...view.getAll("open"), ...opened])];
  changes.shut = view.getAll("shut").filter((name) => !opened.includes(name));
  change(changes, { scroll: named.has("at") });
}

export async function start() {
  history.scrollRestoration = "manual"; // the browser would scroll before the plots have their height
  document.addEventListener("click", follow);
  addEventListener("popstate", () => render(true));
  await render(true);
  addEventListener("scrollend", rememberScroll);
}
