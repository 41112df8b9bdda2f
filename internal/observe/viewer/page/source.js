// The source pane.

let shownFile;
const shownLines = new Map(); // by number

function showFile(file) {
  shownFile = file;
  shownLines.clear();
  if (!file?.text) {
    const why = file ? `The text of ${file.name} could not be read. Pass it to the device with grid.WithSource.` : "This event has no line of source.";
    $("source").replaceChildren(el("p", { className: "quiet" }, why));
    return;
  }
  const lines = document.createDocumentFragment();
  file.text.split(/\r?\n/).forEach((text, i, all) => {
    if (!text && !all[i - 1]) return; // the functions that the page leaves out
    const [, statement, comment] = text.match(/^((?:[^"'`/]|\/(?!\/))*)(\/\/.*)$/) ?? [null, text];
    const row = el("div", {}, el("span", {}, statement, comment && el("span", { className: "comment" }, comment)));
    row.dataset.line = i + 1;
    shownLines.set(i + 1, lines.appendChild(row));
  });
  $("source").replaceChildren(lines);
}

const callersOf = (site) => (site.caller ? [site.caller, ...callersOf(site.caller)] : []);

function describeOperation({ op, scope, order, kind }) {
  const isAtomic = scope && kind !== "fence" && kind !== "meet" && !op.startsWith("volatile");
  return isAtomic ? `${op}, ${order}, ${scope} scope` : op;
}

function drawSource() {
  const pane = $("source"), { site } = view.now, callers = callersOf(site);
  $("file").textContent = placeOf(site);
  $("operation").textContent = listed(describeOperation(site), callers.length > 0 && `called from ${callers.map(placeOf).join(" ← ")}`);
  if (site.file !== shownFile || !pane.firstChild) showFile(site.file);
  for (const row of pane.querySelectorAll("[data-mark]")) {
    row.className = "";
    delete row.dataset.mark;
  }
  const mark = (s, className, sign) => {
    const row = s.file === shownFile && shownLines.get(s.line);
    if (!row) return;
    row.className = className;
    row.dataset.mark = sign;
    return row;
  };
  for (const caller of callers) mark(caller, "caller", "▷");
  if (view.moment.level !== "note") for (const e of view.moment.events) mark(e.site, "involved", "✕");
  const row = mark(site, "now", "▶");
  if (!row) return;
  const top = row.offsetTop - pane.scrollTop, margin = 2 * view.rem;
  if (top < margin || top + row.offsetHeight > pane.clientHeight - margin) pane.scrollTop = row.offsetTop - (pane.clientHeight - row.offsetHeight) / 2;
}
