// The texts on the timeline. Each takes the longest of its forms for which there is a free place, or is left out.

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, font) {
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

// linesOf returns how many a text takes when it is wrapped at spaces.
function linesOf(text, font, width) {
  let lines = 0, line = "";
  for (const word of text.split(" ")) {
    if (line && widthOf(`${line} ${word}`, font) <= width) {
      line += ` ${word}`;
    } else {
      lines += Math.ceil(widthOf(word, font) / width);
      line = word;
    }
  }
  return lines;
}

// In rem, as in the style sheet.
const LABEL_SIZE = 0.82, LABEL_HEIGHT = 1, BOX_HEIGHT = 1.3, BOX_PADDING = 0.7;

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Labels must be added in the order of their importance.
class Labels {
  taken = [];
  elements = [];

  keepClear([x, y], radius) {
    this.taken.push({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });
  }

  // add tries each text at each of the centres that spots returns for its width and height, and reports whether one has fitted.
  add(texts, spots, { colour, bold = false, boxed = false, room = Infinity, obstacles = this.taken }) {
    const height = (boxed ? BOX_HEIGHT : LABEL_HEIGHT) * view.rem, font = `${bold ? "bold" : ""} ${LABEL_SIZE * view.rem}px`;
    for (const text of texts.filter(Boolean)) {
      const width = Math.ceil(widthOf(text, font) + (boxed ? BOX_PADDING : 0.3) * view.rem);
      if (width > Math.min(room, view.width)) continue;
      for (const [x, y] of spots(width, height)) {
        const box = { x: clamp(x - width / 2, 0, view.width - width), y: y - height / 2, width, height };
        if (box.y < 0 || box.y + height > view.height || obstacles.some((other) => overlap(box, other))) continue;
        const label = el("span", { className: `${colour} ${bold ? "bold" : ""} ${boxed ? "boxed" : ""}` }, text);
        Object.assign(label.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${width}px` });
        this.taken.push(box);
        this.elements.push(label);
        return true;
      }
    }
    return false;
  }
}

// captions returns what goes above an event and below it, each from the longest form to the shortest. No form drops the value.
function captions(e) {
  const { op, kind } = e.site, times = e.repeats ? ` ×${count(e.repeats + 1)}` : "";
  const short = op.replace(/^(atomics|warp|coop|async|Barrier|mbarrier)\.|^.*::|^__|^atomic(?=[A-Z])/, "");
  const above = [short + times, (kind === "fence" ? "fence" : short.split(" ").at(-1)) + times, short];
  if (e.stuck) return { above: ["stuck"], below: [e.stuck.split(",")[0], e.stuck.split(/,| on | at | for /)[0]] };
  if (kind === "retry") return { above, below: [plural(e.losers, "lane")] };
  if (kind === "earlier") return { above, below: ["(earlier)"] };
  if (!e.cell) return { above, below: [e.subject ?? e.where, e.subject?.match(/launch \d+(?=\)$)/)?.[0]].filter(Boolean) };
  const name = e.cell.buffer.cells.length > 1 ? e.cell.name : e.cell.name.replace(/\[0\]$/, "");
  const loaded = e.garbage ? "??" : e.loaded;
  if (e.loaded && e.stored) return { above, below: [`${name} ${loaded}→${e.stored}`, `${loaded}→${e.stored}`, `→${e.stored}`] };
  return { above, below: [`${name}=${e.stored ?? loaded}`, e.stored ?? loaded] };
}

const inkOf = (e, { bold }) => (isWrong(e) || e.site.kind === "fault" ? "bad" : bold ? "ink" : "quiet");

// addInTier puts some texts in a line under an event, counted from 1, or in one over it, counted from -1.
function addInTier(labels, e, texts, tier, style) {
  const [x, y] = pointOf(e), gap = (style.bold ? keyRadius() : radius()) * 1.2 + 1;
  const spots = (_, height) => [[x, y + Math.sign(tier) * (gap + (Math.abs(tier) - 0.5) * height)]];
  return labels.add(texts, spots, { colour: inkOf(e, style), ...style });
}

// addBeside puts both captions of an event in one box, for rows that are too low for tiers.
function addBeside(labels, e, style) {
  const { above, below } = captions(e), [x, y] = pointOf(e), clear = keyRadius() * 1.2 + 2;
  const around = (width, height) => [[x + clear + width / 2, y], [x - clear - width / 2, y], [x, y - clear - height / 2], [x, y + clear + height / 2]];
  const texts = [...below.map((text) => `${above[0]} ${text}`), ...(e.cell ? below : above)];
  return labels.add(texts, around, { colour: inkOf(e, style), boxed: true, ...style });
}

// labelKeyEvents captions the events that matter, and labels the arrows. A value comes before an arrow's label, and that before an operation's name.
function labelKeyEvents(labels, events, arrows) {
  const style = { bold: true }, crowdedOut = [];
  const addValue = (e, tier, more) => (isRoomy() ? addInTier(labels, e, captions(e).below, tier, { ...style, ...more }) : addBeside(labels, e, { ...style, ...more }));
  for (const e of events) {
    if (addValue(e, 1)) continue;
    // The present event's, which comes first, may cover other marks if it has no other place.
    if (e === view.now) addValue(e, 1, { obstacles: labels.taken.slice(0, 1) });
    else crowdedOut.push(e);
  }
  for (const e of isRoomy() ? crowdedOut : []) [-1, 2].some((tier) => addValue(e, tier));
  for (const { texts, colour, points } of arrows) labels.add(texts, () => points, { ...style, colour, boxed: true });
  for (const e of isRoomy() ? events : []) addInTier(labels, e, captions(e).above, -1, style);
}

// drawLabels captions the events that matter and the arrows, and then the other events if there is room.
function drawLabels(keyEvents, others, arrows) {
  const labels = new Labels(), isSparse = view.columnWidth >= 2 * view.rem;
  for (const e of keyEvents) labels.keepClear(pointOf(e), keyRadius());
  for (const e of isSparse ? others : []) labels.keepClear(pointOf(e), radius());
  labelKeyEvents(labels, keyEvents, arrows);
  for (const i of rowsInSight().filter((row) => isHeading(view.rows[row]))) {
    const { detail } = view.rows[i];
    labels.add([detail, detail.split(", ").at(-1)], (width) => [[width / 2 + 4, yOf(i)]], { colour: "quiet" });
  }
  for (const e of isSparse && isRoomy() ? others : []) {
    // A caption may spread over the columns beside it, unless its own row uses them.
    const isCrowded = [-1, 1].some((by) => view.rowOf.get(view.columns[columnOf(e) + by]?.thread) === rowAt(e));
    const { above, below } = captions(e), style = { room: view.columnWidth * (isCrowded ? 1 : 2) };
    addInTier(labels, e, below, 1, style);
    addInTier(labels, e, above, -1, style);
  }
  $("labels").replaceChildren(...labels.elements);
}
