// Runs in every page before the page's own script, and judges it from the outside: by its elements, and by its own reading of the JSON.

const errors = [];
addEventListener("error", (e) => errors.push(e.error?.stack ? `${e.message}\n${e.error.stack}` : e.message));
addEventListener("securitypolicyviolation", (e) => errors.push(e.blockedURI));

const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
const one = (selector) => document.querySelector(selector);
const box = (e) => e.getBoundingClientRect();
const describe = (e) => `<${e.localName} ${e.id || e.className}> "${e.textContent.slice(0, 40)}"`;
const SLACK = 1;
const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;
const fitsAcross = (a, b) => a.left >= b.left - SLACK && a.right <= b.right + SLACK;
const fitsDown = (a, b) => a.top >= b.top - SLACK && a.bottom <= b.bottom + SLACK;
const within = (a, b) => fitsAcross(a, b) && fitsDown(a, b);

function textBox(e) {
  const range = document.createRange();
  range.selectNodeContents(e);
  return range.getBoundingClientRect();
}

function* overlaps(elements, boxOf = box) {
  const boxes = elements.map(boxOf);
  for (const [i, a] of boxes.entries()) {
    for (let j = 0; j < i; j++) if (overlap(a, boxes[j])) yield `${describe(elements[i])} covers ${describe(elements[j])}`;
  }
}

function* layoutFaults() {
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) yield "the page scrolls sideways";
  for (const e of all("h1, h2, header button, #banner p, .bar > :not(input, select), .bar button, #step, #labels span, .banks span, #panel p, #panel li, #source .now, dialog :is(pre, p, dt, dd)")) {
    // Spaces at the end of a wrapped line may hang over its edge.
    const isTooWide = e.matches("#source .now, pre, #note") ? e.scrollWidth > e.clientWidth : !fitsAcross(textBox(e), box(e));
    if (e.textContent && isTooWide) yield `the text of ${describe(e)} is wider than it`;
    const frame = e.closest("#labels, .card, #banner, header, dialog");
    if (!fitsAcross(box(e), box(frame)) || (!e.closest(".scroll, #moments, dialog") && !fitsDown(box(e), box(frame)))) yield `${describe(e)} is clipped`;
  }
  for (const e of all("#names button")) if (!within(box(e.firstChild), box(e)) || e.scrollHeight > e.clientHeight + 2) yield `${describe(e)} is clipped`;
  for (const e of all("button:not(.link, #names *), select, input")) if (Math.min(box(e).width, box(e).height) < 24 - SLACK) yield `${describe(e)} is too small to touch`;
  for (const e of all("#plot, .scroll")) if (e.clientHeight < 90) yield `${describe(e)} is only ${e.clientHeight} high`;
  for (const e of all("dialog")) if (!within(box(e), new DOMRect(0, 0, innerWidth, innerHeight))) yield "a dialog is larger than the window";
  yield* overlaps(all("body > :is(header, section)"));
  yield* overlaps(all("h1, #moments, #tools"), (e) => (e.localName === "h1" ? textBox(e) : box(e)));
  yield* overlaps(all(".bar :is(button, select, input, h2, .quiet)"));
  yield* overlaps(all("#labels span"));

  // What belongs to this step is scrolled into sight.
  if (!within(box(one("#moments [aria-current=true]")), box(one("#moments")))) yield "the present finding is out of sight";
  for (const e of all("#source .now")) if (!fitsDown(box(e), box(one("#source")))) yield "the present line is out of sight";
  for (const e of all("#panel thead .now")) if (!fitsAcross(box(e), box(one("#panel"))) || overlap(box(e), box(e.parentElement.firstChild))) yield "the present element is out of sight";
  if (!all("#names .now").some((e) => fitsDown(box(e), box(one("#plot"))))) yield "the present row is out of sight";
}

function touches(path, label) {
  const origin = box(one("#drawing")), { left, right, top, bottom } = box(label), length = path.getTotalLength();
  for (let at = 0; at <= length; at += 4) {
    const { x, y } = path.getPointAtLength(at);
    if (left <= origin.x + x && origin.x + x <= right && top <= origin.y + y && origin.y + y <= bottom) return true;
  }
  return false;
}

let trace;

function* falsehoods() {
  trace ??= JSON.parse(one("#trace").textContent);
  const id = Number(one("#position").textContent.match(/[\d,]+/)[0].replaceAll(",", "")), e = trace.events[id - 1];
  const moment = trace.moments[all("#moments button").findIndex((button) => button.ariaCurrent === "true")];
  const thread = trace.threads[e.thread - 1], site = trace.sites[e.site - 1], said = one("#step").textContent, labels = all("#labels span");
  const nameOf = (event) => trace.threads[trace.events[event - 1].thread - 1].name;

  if (one("#sentence").textContent !== moment.sentence) yield "the banner is of another moment";
  if (thread && !said.startsWith(`${thread.name} `)) yield `"${said}" is not of ${thread.name}`;
  if (/undefined|NaN|\[object|null/.test(said + labels.map((label) => label.textContent))) yield `"${said}" has a hole`;
  if (/Stale:|unseen/.test(said) !== Boolean(e.stale)) yield `"${said}" is wrong about staleness`;
  for (const other of [e.from, e.missed, ...(e.helpers ?? [])]) if (other && !said.includes(nameOf(other))) yield `"${said}" does not name ${nameOf(other)}`;
  if (site.file && trace.files[site.file - 1].text && one("#source .now")?.dataset.line !== String(site.line)) yield "another line is marked";
  const value = e.stored ?? (e.garbage ? "??" : e.loaded);
  if (value && !labels.some((label) => label.matches(".bold") && label.textContent.endsWith(value))) yield `no caption has the value ${value}`;

  const group = trace.groups[thread?.group - 1], isOwn = (event) => trace.events[event - 1].thread === e.thread;
  const isTrue = {
    synchronizes: (from, to) => trace.arrows?.some((a) => a.from === from && a.to === to) || (from === group?.launch && isOwn(to)) || (to === group?.await && isOwn(from)),
    reads: (from, to) => to === id && from === e.from,
    missing: (from, to) => moment.missing && from === moment.events[0] && to === moment.events[1],
    waits: (from, to) => trace.events[from - 1].helpers?.includes(to),
  };
  for (const [kind, holds] of Object.entries(isTrue)) {
    const arrows = [...document.querySelectorAll(`path.arrow.${kind}`)];
    for (const { dataset } of arrows) if (!holds(Number(dataset.from), Number(dataset.to))) yield `no "${kind}" leads from ${dataset.from} to ${dataset.to}`;
    for (const label of labels.filter((l) => l.matches(".boxed") && l.textContent.replace("✕ ", "").startsWith(kind))) {
      if (!arrows.some((arrow) => touches(arrow, label))) yield `${describe(label)} is not on its arrow`;
    }
  }
}

const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const frame = () => new Promise(requestAnimationFrame);

// walk presses some keys, and returns the first few faults that it sees after each.
function walk(keys) {
  const faults = [];
  for (const key of keys) {
    press(key);
    faults.push(...[...layoutFaults(), ...falsehoods(), ...errors.splice(0)].map((fault) => `after ${key}, at ${location.hash}: ${fault}`));
    one("dialog[open]")?.close();
  }
  return faults.slice(0, 5).join("\n");
}

window.audit = {
  walk,
  // tour visits each moment, alone and among all threads, and then each panel and dialog. Shift leaves the page as it is.
  tour: () => walk([...all("#moments button").flatMap(() => ["Shift", "ArrowLeft", "a", "n"]), "r", "b", "l", "?", "s", "m", "0", "End"]),
  async settle() {
    await frame();
    await frame();
    return errors.splice(0).join("\n");
  },
  async middleOf(selector) {
    one(selector).scrollIntoView({ block: "nearest" });
    await frame();
    const { x, y, width, height } = box(one(selector));
    return JSON.stringify([Math.round(x + width / 2), Math.round(y + height / 2)]);
  },
  // time returns the median milliseconds of a key and of laying out what it draws.
  time(key, rounds) {
    const times = Array.from({ length: rounds }, () => {
      const start = performance.now();
      press(key);
      box(document.body);
      return performance.now() - start;
    });
    return times.sort((a, b) => a - b)[rounds >> 1];
  },
};
