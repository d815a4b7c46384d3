// The view's state. It is kept in the address, so links, Back and reloading all show the same view.
//
//   at                   the section or fold to scroll to, which follows the reader down the page
//   open, shut           folds that differ from how the page starts; each may be repeated
//   measure, sort.NAME   the table of scores, and each table's order
//   numbers              the table in the dialog
//   find, item, list     the search, the match that is shown, and the pasted list
//   data, of, cluster    the dataset, the clustering and the cluster that are explored
//   colour, names, theme
//
// An entry in the history also has the exact `scroll`, the `link` that led away, and the box that was being `typed` in.

import { all, byId } from "dom";

const REPEATED = ["open", "shut"];
const PLACES = "section[id], .answer, #found, #clusters, #cluster, #compared, #uncertain, [data-fold][open]";
const TOP = 120; // pixels; what lies at this height is being read
const watchers = [];

const parse = (hash) => new URLSearchParams(/^#[^=]+$/.test(hash) ? `at=${hash.slice(1)}` : hash.slice(1));
const addressOf = (view) => `#${String(view).replaceAll("%2F", "/")}`;

let current = parse(location.hash);
let [latestRender, isRendering] = [0, true];

export const currentView = () => new URLSearchParams(current);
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

// A sandboxed frame may refuse to keep a history. The page then works without one.
function record(method, state) {
  try {
    history[method](state, "", location.href.split("#")[0] + (current.size ? addressOf(current) : ""));
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

// An empty value removes its key. Typing on in one box replaces the entry in the history, and any other change adds one.
export function change(changes, { typed, link } = {}) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const one of [value].flat()) if (one) view.append(key, one);
  }
  const isNew = String(view) !== String(current) && !(typed && history.state?.typed === typed);
  const moves = Boolean(link && changes.at);
  record("replaceState", { ...history.state, scroll: scrollY, link });
  current = view;
  record(isNew ? "pushState" : "replaceState", moves ? null : { scroll: scrollY, typed });
  return render(moves, null);
}

const targetOf = (at) => at && (byId(at) ?? all("[data-fold]").find((fold) => fold.dataset.fold === at));

// `state` is that of an entry in the history that is being returned to.
async function render(moves, state) {
  const [view, thisRender] = [currentView(), ++latestRender];
  isRendering = true;
  await Promise.all(watchers.map((watcher) => watcher(view)));
  if (thisRender !== latestRender) return;
  const target = targetOf(view.get("at"));
  byId("lost").hidden = !view.has("at") || Boolean(target);
  if (moves) {
    if (state) scrollTo(0, state.scroll);
    else if (target) target.scrollIntoView();
    else if (scrollY) scrollTo(0, 0);
    focusOn((state?.link && all("a").find((link) => link.getAttribute("href") === state.link && isInView(link))) || target);
  }
  isRendering = false;
  document.body.dataset.view = location.hash;
}

function focusOn(element) {
  if (!element || document.querySelector("dialog[open]")) return;
  const focusable = element.matches("details") ? element.querySelector("summary") : element;
  if (!focusable.matches("a, summary")) focusable.tabIndex = -1;
  focusable.focus({ preventScroll: true });
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// Once the reader has scrolled away from what the address names, it names what is being read.
function rememberPlace() {
  if (isRendering) return;
  const named = targetOf(current.get("at"))?.getBoundingClientRect();
  if (!named || named.top < 0 || named.top > innerHeight - TOP) {
    const isRead = ({ top, bottom }) => top <= TOP && bottom > TOP;
    const place = all(PLACES).findLast((element) => isRead(element.getBoundingClientRect()));
    if (place) current.set("at", place.dataset.fold ?? place.id);
    else if (scrollY < TOP && named) current.delete("at");
  }
  record("replaceState", { ...history.state, scroll: scrollY });
  document.body.dataset.view = location.hash;
}

// A link names only what it changes, so that the rest of the view stays.
function follow(event) {
  const link = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [view, named] = [currentView(), parse(link)];
  const changes = Object.fromEntries([...named].filter(([key]) => !REPEATED.includes(key)));
  const opened = named.getAll("open");
  changes.open = [...new Set([...view.getAll("open"), ...opened])];
  changes.shut = view.getAll("shut").filter((name) => !opened.includes(name));
  change(changes, { link });
}

export async function start() {
  history.scrollRestoration = "manual"; // the browser would scroll before the plots have their height
  document.addEventListener("click", follow);
  addEventListener("popstate", () => {
    current = parse(location.hash);
    render(true, history.state);
  });
  addEventListener("scrollend", rememberPlace);
  await render(Boolean(current.size || history.state), history.state);
}
