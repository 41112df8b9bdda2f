// The timeline's drawing. Each kind of event and arrow has its own shape as well as its own colour, which the style sheet gives.

const SQUARE = [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]];
const POINTER = [[-0.7, -0.9], [0.9, 0], [-0.7, 0.9]];
const CROSS = [[-1, -0.6], [-0.6, -1], [0, -0.4], [0.6, -1], [1, -0.6], [0.4, 0], [1, 0.6], [0.6, 1], [0, 0.4], [-0.6, 1], [-1, 0.6], [-0.4, 0]];
const SHAPES = {
  load: { colour: "load" },
  store: { colour: "ink", filled: true, points: SQUARE },
  atomic: { colour: "atomic", points: [[0, -1.15], [1.15, 0], [0, 1.15], [-1.15, 0]] },
  fence: { colour: "sync", filled: true, points: [[0, -1.1], [1.1, 0.9], [-1.1, 0.9]] },
  arrive: { colour: "sync", points: POINTER },
  copy: { colour: "load", filled: true, points: POINTER },
  order: { colour: "sync", points: SQUARE },
  retry: { colour: "bad", points: [[0, 1.1], [1.1, -0.9], [-1.1, -0.9]] },
  call: { colour: "quiet", points: SQUARE },
  earlier: { colour: "quiet", points: SQUARE },
  fault: { colour: "bad", filled: true, points: CROSS },
};

const radius = () => clamp(Math.min(view.columnWidth * 0.4, view.rowHeight * 0.28), 2.5, 0.42 * view.rem);
const keyRadius = () => Math.max(radius(), 0.38 * view.rem);

const at = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;
const polygon = (points) => `M${points.map(([x, y]) => at(x, y)).join("L")}Z`;
const rectangle = (x, y, width, height) => polygon([[x, y], [x + width, y], [x + width, y + height], [x, y + height]]);
const segment = (x1, y1, x2, y2) => `M${at(x1, y1)}L${at(x2, y2)}`;

function path(className, outline, data = {}) {
  const e = document.createElementNS($("drawing").namespaceURI, "path");
  e.setAttribute("class", className);
  e.setAttribute("d", outline);
  Object.assign(e.dataset, data);
  return e;
}

// A Layer joins the outlines of each class into one path, since there may be thousands.
class Layer {
  outlines = new Map();

  add(className, outline) {
    this.outlines.set(className, (this.outlines.get(className) ?? "") + outline);
  }

  paths() {
    return [...this.outlines].map(([className, outline]) => path(className, outline));
  }
}

function addShape(layer, e, r) {
  const { colour, filled, points } = SHAPES[e.site.kind], [x, y] = pointOf(e), isFilled = filled || e.stored;
  const circle = () => `M${at(x - r, y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  layer.add(`mark ${isWrong(e) ? "bad" : colour} ${isFilled ? "filled" : ""}`, points ? polygon(points.map(([dx, dy]) => [x + dx * r, y + dy * r])) : circle());
  if (isWrong(e) && r > 4) layer.add(`alert ${isFilled ? "inverse" : "bad"}`, segment(x, y - 0.6 * r, x, y + 0.15 * r) + segment(x, y + 0.35 * r, x, y + 0.65 * r));
}

// eventsInSight returns some of a row's, but for those that would hide behind another.
function eventsInSight(events) {
  const end = Math.min(view.columns.length, view.left + columnsInSight()), stride = Math.max(1, Math.floor(4 / view.columnWidth));
  const found = [];
  for (let column = Math.max(0, Math.floor(view.left)); column < end; column += stride) {
    const e = events[lowerBound(events, view.columns[column].id)];
    if (!e || columnOf(e) >= end) break;
    found.push(e);
    column = columnOf(e);
  }
  return found;
}

function spanPaths(row) {
  const y = yOf(row), end = view.left + columnsInSight(), band = 2.6 * radius();
  return Object.entries(view.rows[row].spans).flatMap(([kind, spans]) => {
    let outline = "";
    for (let i = lowerBound(spans, view.left - 1); i < spans.length && spans[i].start < end; i++) {
      const from = Math.max(0, xAt(spans[i].start)), to = Math.min(view.width, xAt(Math.max(spans[i].id, spans[i].start + 0.45)));
      if (to - from >= 2) outline += kind === "flight" ? rectangle(from, y - band / 2, to - from, band) : segment(from, y, to, y);
    }
    return outline ? path(kind, outline, { row: view.rows[row].name }) : [];
  });
}

function backgroundPaths() {
  const stripes = new Layer(), lines = new Layer(), width = Math.max(view.columnWidth, 6);
  for (const row of rowsInSight()) {
    if (row % 2) stripes.add("stripe", rectangle(0, yOf(row) - view.rowHeight / 2, view.width, view.rowHeight));
    if (!isHeading(view.rows[row])) lines.add("axis", segment(0, yOf(row), view.width, yOf(row)));
  }
  const now = path("now", rectangle(clamp(xOf(view.now) - width / 2, -width, view.width), 0, width, view.height));
  return [...stripes.paths(), now, ...lines.paths()];
}

// addMeeting draws a row's part of one. A warp call that orders no memory gets a short bar.
function addMeeting(layer, e, row) {
  const width = clamp(view.columnWidth / 3, 1, 0.35 * view.rem), height = view.rowHeight * (e.site.scope ? 1 : 0.44);
  layer.add("meeting", rectangle(xOf(e) - width / 2, yOf(row) - height / 2, width, height));
}

const ARROWS = {
  synchronizes: { colour: "sync", texts: () => ["synchronizes"], bow: 1.6 },
  reads: { colour: "load", texts: (a) => [`reads ${a.to.loaded}`, "reads"] },
  missing: { colour: "bad", texts: () => [`✕ missing: ${view.moment.missing}`, "✕ missing", "✕"] },
  waits: { colour: "heat", texts: (a) => [a.from.unsure ? "may wait for" : "waits for"], bow: 1.2 },
};

// chooseArrows returns those worth drawing, the most important first.
function chooseArrows(events) {
  const { now, moment } = view, [first, second] = moment.events, arrows = [];
  const add = (kind, from, to, isKey) => from && to && arrows.push({ kind, from, to, isKey });
  if (moment.missing) add("missing", first, second, true);
  for (const helper of now.helpers ?? []) add("waits", now, helper, true);
  for (const e of moment.events) if (e !== now) add("waits", e, e.helpers?.[0], false);

  const own = now.arrows ?? [];
  const isTaken = (moment.missing && now === second && now.from === first) || own.some((a) => a.from === now.from);
  if (!isTaken) add("reads", now.from, now, true);
  for (const a of new Set([...own, ...events.flatMap((e) => e.arrows ?? [])])) add("synchronizes", a.from, a.to, own.includes(a));
  if (now.thread) {
    // Every thread of a launch has these two, so only the present one shows them.
    const { group, events } = now.thread;
    add("synchronizes", group.launch, events[0], false);
    add("synchronizes", events.at(-1), group.await, false);
  }
  // One with neither end in sight would seem to be about the rows that it crosses.
  const MOST = 200;
  return arrows.filter(({ from, to }) => isShown(from) && isShown(to) && (isInSight(from) || isInSight(to))).slice(0, MOST);
}

// nearEdge moves the far end of a line, if that is out of sight, along it to just past the edge.
function nearEdge([x, y], [nearX, nearY]) {
  const share = (far, near, size) => (far === near ? 1 : (clamp(far, -view.rem, size + view.rem) - near) / (far - near));
  const t = Math.min(share(x, nearX, view.width), share(y, nearY, view.height));
  return [nearX + t * (x - nearX), nearY + t * (y - nearY)];
}

// shapeArrow returns an arrow's paths, and the points of its shaft at which a label may go.
function shapeArrow({ kind, from, to, isKey }) {
  const ends = [pointOf(from), pointOf(to)];
  const [x1, y1] = isInSight(from) ? ends[0] : nearEdge(ends[0], ends[1]), [x2, y2] = isInSight(to) ? ends[1] : nearEdge(ends[1], ends[0]);
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  // Within a row it arches over the events between. Between rows a bow keeps it off the events on the straight way,
  // which would seem to be its ends, and keeps two threads that wait for each other each to their own side.
  const bow = y1 === y2 ? Math.min(view.rowHeight * 0.9, length / 2) : Math.min((ARROWS[kind].bow ?? 0) * view.rem, length / 3);
  const cx = (x1 + x2) / 2 + (bow * (y2 - y1)) / length, cy = (y1 + y2) / 2 - (bow * (x2 - x1)) / length;
  const angle = Math.atan2(y2 - cy, x2 - cx), gap = radius() * 1.5, head = (isKey ? 0.75 : 0.55) * view.rem;
  const back = (by, turn = 0) => [x2 - gap * Math.cos(angle) - by * Math.cos(angle + turn), y2 - gap * Math.sin(angle) - by * Math.sin(angle + turn)];
  const along = (t) => [(1 - t) ** 2 * x1 + 2 * t * (1 - t) * cx + t * t * x2, (1 - t) ** 2 * y1 + 2 * t * (1 - t) * cy + t * t * y2];
  const { colour } = ARROWS[kind];
  return {
    paths: [
      path(`arrow ${kind} ${colour} ${isKey ? "key" : ""}`, `M${at(x1, y1)}Q${at(cx, cy)} ${at(...back(head * 0.7))}`, { from: from.id, to: to.id }),
      path(`head ${colour}`, polygon([back(0), back(head, 0.42), back(head, -0.42)])),
    ],
    points: [0.5, 0.44, 0.56, 0.38, 0.62, 0.3, 0.7, 0.22, 0.78].map(along).filter(([x]) => x >= 0 && x <= view.width),
  };
}

// deservesLabel reports whether it is plain which events an arrow's label would be about.
function deservesLabel(a, i, all) {
  const isFirstOfItsKind = all.findIndex((other) => other.kind === a.kind) === i;
  return a.isKey && isFirstOfItsKind && ((isInSight(a.from) && isInSight(a.to)) || (a.to === view.now && isInSight(a.to)) || (a.kind === "waits" && isInSight(a.from)));
}

function drawTimeline() {
  const keyEvents = [...new Set([view.now, ...view.moment.events])].filter((e) => e.thread && isInSight(e));
  const others = [], meetings = new Layer(), marks = new Layer(), keyMarks = new Layer();
  for (const row of rowsInSight()) {
    const { events, wrong } = view.rows[row];
    for (const e of new Set([...eventsInSight(events), ...eventsInSight(wrong)])) {
      if (!e.thread) addMeeting(meetings, e, row);
      else if (!keyEvents.includes(e)) others.push(e);
    }
  }
  for (const e of others) addShape(marks, e, radius());
  for (const e of keyEvents) addShape(keyMarks, e, keyRadius());

  const arrows = chooseArrows([...keyEvents, ...(view.columnWidth >= 3 ? others : [])]).map((a) => ({ ...a, ...shapeArrow(a) }));
  $("drawing").style.setProperty("--outline", Math.max(1, radius() / 3.5));
  $("drawing").replaceChildren(
    ...backgroundPaths(), ...rowsInSight().flatMap(spanPaths), ...meetings.paths(),
    ...arrows.toReversed().flatMap((a) => a.paths), ...marks.paths(), ...keyMarks.paths());
  const labelled = arrows.filter(deservesLabel).map((a) => ({ texts: ARROWS[a.kind].texts(a), colour: ARROWS[a.kind].colour, points: a.points }));
  drawLabels(keyEvents, others.filter(isInSight), labelled);
}
