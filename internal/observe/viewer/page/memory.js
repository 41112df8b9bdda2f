// The memory panel: the newest value of some cells, and what each SM and the host last read or wrote in them.

const NEAR_CELLS = 4, BUFFER_CELLS = 32, MOST_SIGHTINGS = 1024;

// around returns so many cells of a buffer, with one of them in the middle.
function around(cell, n) {
  const { cells } = cell.buffer, start = clamp(cells.indexOf(cell) - (n >> 1), 0, cells.length - n);
  return cells.slice(start, start + n);
}

// nearCells returns those of this step, of the moment and of the present thread's latest events, and then their neighbours.
function nearCells() {
  const events = view.thread?.events ?? [], end = countUpTo(events, view.now);
  const isInReach = (e) => !e.cell?.buffer.owner || e.cell.buffer.owner === view.thread?.group;
  const near = [view.now, ...view.moment.events.filter(isInReach), ...events.slice(Math.max(0, end - 64), end).reverse(), ...events.slice(end, end + 64)];
  const cells = new Set(near.map((e) => e.cell).filter(Boolean)), [first] = cells;
  if (first) for (const c of around(first, NEAR_CELLS)) cells.add(c);
  return [...cells].slice(0, NEAR_CELLS).sort((a, b) => a.buffer.id - b.buffer.id || a.address - b.address);
}

// latestCell returns the last that has been accessed in a buffer of some name. Of a shared array, the present block's comes first.
function latestCell(name) {
  if (view.now.cell?.buffer.name === name) return view.now.cell;
  const named = trace.buffers.filter((b) => b.name === name), own = named.filter((b) => b.owner && b.owner === view.thread?.group);
  const buffers = own.length ? own : named;
  const accesses = buffers.map((b) => lastUpTo(b.events, view.now)).filter(Boolean);
  return accesses.sort((a, b) => b.id - a.id)[0]?.cell ?? buffers[0].cells[0];
}

// lastSeen returns, for each viewer, its last event on each cell.
function lastSeen(cells) {
  const viewers = new Map();
  for (const cell of cells) {
    for (const e of cell.events.slice(0, countUpTo(cell.events, view.now))) {
      const { viewer } = e.thread.group;
      if (!viewers.has(viewer)) viewers.set(viewer, new Map());
      viewers.get(viewer).set(cell, e);
    }
  }
  return viewers;
}

// sighting shows what a viewer saw in an event. It is stale only if it was so when it was read, and otherwise merely old.
function sighting(cell, e) {
  if (!e) return el("td", {}, el("small", {}, "–"));
  const value = e.stored ?? e.loaded, present = newest(cell, view.now), className = e === view.now ? "now" : "";
  if (e.stale && !e.stored) return el("td", { className: `stale ${className}` }, `${e.garbage ? "garbage" : value} ! stale`);
  if (e.garbage && !e.stored) return el("td", { className: `stale ${className}` }, "! garbage");
  return el("td", { className }, value, value !== present && present !== "?" && el("small", {}, " now old"));
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

// viewersOf puts those of this step and of the moment first.
function viewersOf(cells, seen) {
  const own = view.thread?.group.viewer, leading = involved(view.moment).map((t) => t.group.viewer).filter((v) => seen.has(v));
  const host = cells.some((c) => c.buffer.space === "mapped") && "host";
  return [...new Set([own, ...leading, host, ...[...seen.keys()].sort(byName)])].filter(Boolean);
}

function memoryPanel() {
  const followed = $("buffer").selectedIndex > 0 && latestCell($("buffer").value);
  const cells = followed ? around(followed, BUFFER_CELLS) : nearCells();
  if (!cells.length) return el("p", { className: "quiet" }, "This thread accesses no single element. Choose a buffer above, or step on.");
  const seen = lastSeen(cells), viewers = viewersOf(cells, seen), shown = viewers.slice(0, MOST_SIGHTINGS / cells.length);
  const row = (className, title, cellOf) => el("tr", { className }, el("th", { scope: "row" }, title), cells.map(cellOf));
  const heading = (c) => {
    const { space, device } = c.buffer;
    return el("th", { className: c === (followed || view.now.cell) ? "now" : "" }, cellName(c, view.thread), " ", el("small", {}, space === "global" ? device : space));
  };
  const more = [
    followed && cells.length < followed.buffer.cells.length && plural(followed.buffer.cells.length - cells.length, "more element"),
    shown.length < viewers.length && plural(viewers.length - shown.length, "more row"),
  ];
  return [
    el("table", {},
      el("thead", {}, row("", "", heading)),
      el("tbody", {},
        row("newest", "Newest value", (c) => el("td", {}, newest(c, view.now))),
        shown.map((v) => row("", [v, el("small", {}, " last saw")], (c) => sighting(c, seen.get(v)?.get(c)))))),
    listed(...more) && el("p", { className: "quiet" }, `Not shown: ${listed(...more)}.`),
  ];
}

// revealCell scrolls the column of this step into sight, clear of the rows' names.
function revealCell() {
  const pane = $("panel"), column = pane.querySelector("thead .now");
  if (!column) return;
  const [box, names, frame] = [column, column.parentElement.firstChild, pane].map((e) => e.getBoundingClientRect());
  const beyondRight = Math.ceil(box.right - (frame.left + pane.clientWidth)), roomAtLeft = Math.floor(box.left - names.right);
  pane.scrollLeft += Math.min(Math.max(0, beyondRight), roomAtLeft);
}
