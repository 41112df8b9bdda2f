// What the reader can do. Each action changes the view, and leaves the drawing to its caller.
// One that can do nothing returns a notice that says why.

const PANELS = new Map(Object.entries({ memory: memoryPanel, banks: banksPanel, locks: locksPanel, ...(hangs.length && { waits: waitsPanel }) }));
const panelOf = (moment) => moment.panel ?? "memory";

function setNow(e) {
  const threads = threadsOf(e);
  view.now = e;
  if (!threads.includes(view.thread)) view.thread = threads.find((t) => view.rowOf.has(t)) ?? threads[0];
}

function go(e, notice) {
  if (!e) return notice;
  setNow(e);
  if (isShown(e)) reveal();
  else setFocus(false);
}

function setFocus(on) {
  view.focused = on && canFocus();
  layOut();
  // At a meeting, the present thread may have lost its row.
  if (!view.rowOf.has(view.thread)) view.thread = undefined;
  setNow(isShown(view.now) ? view.now : view.moment.at);
  frame();
}

function openMoment(moment) {
  Object.assign(view, { moment, now: moment.at ?? view.now, panel: panelOf(moment) });
  drawMoment(); // first, since it may change the room that is left
  setFocus(true);
}

const nextMoment = () => openMoment(trace.moments[view.moment.id % trace.moments.length]);

function toggleFocus() {
  if (!canFocus()) return "All threads are shown already.";
  setFocus(!view.focused);
}

function toggleRow(i) {
  const { node } = view.rows[i];
  if (!node?.children) return go(nearest(i, columnOf(view.now)));
  node.open = !node.open;
  layOut();
}

// unfold opens the row of the present thread, or folds the one that holds it.
function unfold(open) {
  if (!view.thread) return "This step has no row.";
  if (view.focused) setFocus(false);
  const parents = pathTo(view.thread).filter((n) => n.children), closed = parents.findIndex((n) => !n.open);
  const node = parents[open ? closed : (closed < 0 ? parents.length : closed) - 1];
  if (!node) return open ? "This row does not open." : "This row does not fold.";
  node.open = open;
  layOut();
  reveal();
}

// neighbour returns the next of some events, or with a negative direction the previous.
const neighbour = (events, by) => events[by < 0 ? lowerBound(events, view.now.id) - 1 : countUpTo(events, view.now)];
const way = (by) => (by < 0 ? "earlier" : "later");

// The ways to step. A barrier or fence of the present thread comes before any other's, so that the thread stays the same.
const STEPS = {
  event: (by) => go(neighbour(view.columns, by), `No ${way(by)} event is shown.`),
  thread: (by) => go(neighbour(view.thread?.events ?? [], by), `This thread has no ${way(by)} event.`),
  sync: (by) => go(neighbour(view.thread?.syncs ?? [], by) ?? neighbour(trace.syncs.filter(isShown), by), `There is no ${way(by)} barrier or fence.`),
};

function changeRow(by) {
  let row = (rowAt(view.now) ?? 0) + by;
  while (view.rows[row]?.events.length === 0) row += by;
  const e = nearest(row, columnOf(view.now));
  if (e) view.thread = threadsOf(e).find((t) => view.rowOf.get(t) === row);
  return go(e, `There is no row ${by < 0 ? "above" : "below"}.`);
}

function goToStore() {
  const { from, garbage, loaded } = view.now;
  if (garbage) return "There is no store to go to: it read memory that nothing had written.";
  return go(from, loaded ? "The store that it read is not on this page." : "This step reads no element.");
}

function showPanel(name) {
  if (PANELS.has(name)) view.panel = name;
}

function toggleTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

function showReport() {
  $("report").querySelector("pre").textContent = view.moment.report;
  $("report").showModal();
}
