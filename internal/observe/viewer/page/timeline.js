// The timeline's layout: which rows and events it shows, and where.

const view = {
  moment: trace.moments[0],
  now: trace.events[0],
  thread: undefined, // that of now; at a meeting, the one that came there
  focused: false, // on the threads of the moment
  panel: "memory",
  rows: [],
  columns: [], // the events shown, in order
  rowOf: new Map(), // by thread
  left: 0, // the first column in sight, with a fraction
  top: 0, // pixels scrolled
  columnWidth: 0,
  rowHeight: 0,
  nameLines: 1, // that the longest name of a row takes
  width: 0,
  height: 0,
  rem: 16,
};

// Sizes in rem. Events have captions above and below them if there is this much room.
const WIDEST = 7.5, CAPTION_WIDTH = 4.5, TALLEST = 7, CAPTION_HEIGHT = 3.1;
// In a small window the page scrolls, so each row asks for room for its captions and for an arrow's label.
const PHONE_HEIGHT = 4.9;
// Of the rows' names, as in the style sheet.
const NAME_SIZE = 0.9, NAME_LINE = 1.1, NAME_MARGIN = 0.4, INDENT = 0.5;

const canFocus = () => view.moment.events.length > 0 && (view.moment.alone || involved(view.moment).length < trace.threads.length);
const isRoomy = () => view.rowHeight >= CAPTION_HEIGHT * view.rem;

function layOut() {
  view.rows = view.focused ? focusRows(view.moment) : treeRows();
  view.rowOf.clear();
  view.rows.forEach((row, i) => row.threads.forEach((t) => view.rowOf.set(t, i)));
  if (!view.focused) view.columns = trace.events;
  else view.columns = view.moment.alone ? view.moment.events : trace.events.filter((e) => threadsOf(e).some((t) => view.rowOf.has(t)));
  fillRows();
  measure();
}

// fillRows gives each row its events and its spans, so that a drawing costs no more than what is in sight.
function fillRows() {
  for (const row of view.rows) Object.assign(row, { events: [], wrong: [], spans: { flight: [], wait: [], spin: [] } });
  view.columns.forEach((e, column) => {
    for (const t of threadsOf(e)) {
      const events = view.rows[view.rowOf.get(t)]?.events;
      if (events && events.at(-1) !== e) events.push(e);
    }
    if (!e.thread) return;
    const row = view.rows[view.rowOf.get(e.thread)], span = spanOf(e);
    if (isWrong(e) || e.site.kind === "fault") row.wrong.push(e);
    if (!span) return;
    // Spans that overlap become one. Each has its last column as its id, for lowerBound.
    const spans = row.spans[span.kind], last = spans.at(-1), end = countUpTo(view.columns, span.to) - 1;
    if (last?.id >= column) last.id = Math.max(last.id, end);
    else spans.push({ start: column, id: end });
  });
}

function measure() {
  const plot = $("plot"), rem = (view.rem = parseFloat(getComputedStyle(document.documentElement).fontSize));
  const room = (row) => row.name.length + row.depth, longest = view.rows.reduce((a, b) => (room(b) > room(a) ? b : a));
  const font = `bold ${NAME_SIZE * rem}px`, margins = (2 * NAME_MARGIN + INDENT * longest.depth) * rem;
  // A name of the same length may have wider letters.
  const wanted = 1.08 * widthOf(longest.name, font) + margins;
  const namesWidth = Math.round(Math.min(Math.max(wanted, Math.min(10 * rem, 0.2 * plot.clientWidth)), 0.36 * plot.clientWidth));
  view.nameLines = linesOf(longest.name, font, (namesWidth - margins) / 1.07);
  const FINGER = 30; // pixels
  const shortest = Math.max((view.nameLines * NAME_LINE + 0.27) * rem, matchMedia("(pointer: coarse)").matches ? FINGER : 0);

  plot.style.setProperty("--names", `${namesWidth}px`);
  plot.style.setProperty("--wanted", `${view.rows.length * Math.max(shortest, PHONE_HEIGHT * rem)}px`);
  view.height = plot.clientHeight;
  view.rowHeight = clamp(view.height / view.rows.length, shortest, TALLEST * rem);
  $("extent").style.height = `${Math.floor(view.rows.length * view.rowHeight)}px`;
  $("sheet").style.height = `${view.height}px`;
  view.width = plot.clientWidth - namesWidth;
}

// columnOf returns where an event is among those shown, or where it would be.
const columnOf = (e) => (view.focused ? lowerBound(view.columns, e.id) : e.id - 1);
const isShown = (e) => view.columns[columnOf(e)] === e;
const rowAt = (e) => view.rowOf.get(e.thread ?? view.thread);
const xAt = (column) => (column - view.left + 0.5) * view.columnWidth;
const xOf = (e) => xAt(columnOf(e));
const yOf = (row) => (row + 0.5) * view.rowHeight - view.top;
const pointOf = (e) => [xOf(e), yOf(rowAt(e))];
const columnsInSight = () => view.width / view.columnWidth;

function isInSight(e) {
  const [x, y] = pointOf(e);
  return isShown(e) && x >= 0 && x <= view.width && y >= 0 && y <= view.height;
}

// rowsInSight returns their numbers.
function rowsInSight() {
  const first = Math.floor(view.top / view.rowHeight), end = Math.min(view.rows.length, Math.ceil((view.top + view.height) / view.rowHeight));
  return Array.from({ length: end - first }, (_, i) => first + i);
}

function zoom(width) {
  const x = xOf(view.now);
  view.columnWidth = clamp(width, Math.min(view.width / view.columns.length, WIDEST * view.rem), WIDEST * view.rem);
  view.left = columnOf(view.now) + 0.5 - x / view.columnWidth;
}

// frame shows the present event, and with one of the moment's all the others, as large as they fit. Of a hang, those are its marks.
function frame() {
  const { now, moment } = view, others = moment.events.includes(now) ? moment.events.filter((e) => e.stuck || !now.stuck) : [];
  const columns = [now, ...others].map(columnOf);
  const first = columns.reduce((a, b) => Math.min(a, b)), last = columns.reduce((a, b) => Math.max(a, b));
  const usable = view.width - Math.min(7 * view.rem, view.width / 5);
  const whole = view.width / view.columns.length, least = (isRoomy() ? CAPTION_WIDTH : 1.3) * view.rem;
  view.columnWidth = Math.min(WIDEST * view.rem, usable / (last - first + 1), Math.max(whole, least));
  view.left = (first + last + 1 - columnsInSight()) / 2;
  view.top = 0;
  revealRow();
}

// reveal scrolls as little as shows the present event.
function reveal() {
  const column = columnOf(view.now), margin = Math.min(columnsInSight() / 4, Math.max(0.7, (3 * view.rem) / view.columnWidth));
  view.left = clamp(view.left, column + 1 + margin - columnsInSight(), column - margin);
  revealRow();
}

function revealRow() {
  const y = yOf(rowAt(view.now) ?? 0) + view.top, margin = Math.min(1.5 * view.rowHeight, view.height / 2);
  view.top = clamp(view.top, y + margin - view.height, y - margin);
}

function keepInBounds() {
  // Dense columns get a margin, or the first and the last event would be cut by the edge.
  const margin = Math.max(0, view.rem / view.columnWidth - 0.5);
  view.left = clamp(view.left, -margin, view.columns.length + margin - columnsInSight());
  view.top = clamp(view.top, 0, view.rows.length * view.rowHeight - view.height);
}

// nearest returns the event of a row that is closest to a column.
function nearest(row, column) {
  const events = view.rows[row]?.events ?? [], i = lowerBound(events, view.columns[clamp(Math.round(column), 0, view.columns.length - 1)].id);
  const distance = (e) => Math.abs(columnOf(e) - column);
  return events.slice(Math.max(0, i - 1), i + 1).sort((a, b) => distance(a) - distance(b))[0];
}

function drawNames(onClick) {
  const hasRoomForDetail = view.rowHeight >= ((view.nameLines + 1) * NAME_LINE + 0.2) * view.rem;
  const names = rowsInSight().map((i) => {
    const row = view.rows[i], detail = hasRoomForDetail && row.detail && !isHeading(row) && el("small", {}, row.detail);
    const button = el("button", { tabIndex: -1, title: listed(row.name, row.detail), onclick: () => onClick(i) }, el("span", {}, row.name), detail);
    button.classList.toggle("now", i === rowAt(view.now));
    Object.assign(button.style, { top: `${yOf(i) - view.rowHeight / 2}px`, height: `${view.rowHeight}px`, paddingLeft: `${NAME_MARGIN + INDENT * row.depth}rem` });
    return button;
  });
  $("names").replaceChildren(...names);
}

// isHeading reports whether a row has no events of its own, so that its detail can take their place.
const isHeading = (row) => row.threads.length === 0;
