// Draws the page, and binds the keys, the buttons and the pointer to actions.

const SIGNS = { error: "✕", warning: "△", note: "●" };

function momentButton(moment) {
  const onclick = () => perform(() => openMoment(moment), { isJump: true });
  return el("button", { onclick }, `${SIGNS[moment.level]}\u00a0${moment.title}`);
}

function drawMoment() {
  const { moment } = view, list = $("moments"), current = list.children[moment.id - 1];
  $("banner").className = moment.level;
  $("sentence").textContent = moment.sentence;
  $("fix").replaceChildren(...(moment.fix ? [el("b", {}, "Fix: "), moment.fix] : []));
  $("advice").hidden = !moment.report;
  for (const button of list.children) button.ariaCurrent = button === current;
  list.scrollTop = clamp(list.scrollTop, current.offsetTop + current.offsetHeight - list.clientHeight, current.offsetTop);
}

function drawPlot() {
  keepInBounds();
  if (Math.abs($("plot").scrollTop - view.top) >= 1) $("plot").scrollTop = view.top;
  drawNames((row) => perform(() => toggleRow(row)));
  drawTimeline();
}

function drawPanel() {
  for (const tab of document.querySelectorAll("[data-panel]")) {
    Object.assign(tab, { ariaSelected: tab.dataset.panel === view.panel, hidden: !PANELS.has(tab.dataset.panel) });
  }
  $("buffer").hidden = view.panel !== "memory";
  $("panel").replaceChildren(el("div", {}, PANELS.get(view.panel)()));
}

function drawControls() {
  const { columns, now, focused } = view, total = trace.events.length;
  Object.assign($("slider"), { max: columns.length - 1, value: columnOf(now) });
  $("position").textContent = listed(`event ${count(now.id)} of ${count(total)}`, columns.length < total && `${count(columns.length)} shown`);
  Object.assign($("focus"), { disabled: !canFocus(), textContent: focused ? "Show all threads" : "Show those involved" });
}

function draw(notice) {
  drawControls();
  drawStep(notice);
  drawPanel();
  drawPlot();
  drawSource();
  revealCell();
}

function perform(action, { isJump = false } = {}) {
  draw(action());
  writeAddress(isJump);
}

// follow is a click on a link. Drawing removes the link, so the focus moves to what holds it.
function follow(e) {
  document.activeElement.closest("#step, #state")?.focus({ preventScroll: true });
  perform(() => go(e), { isJump: true });
  $("step").scrollIntoView({ block: "nearest" });
}

const zoomBy = (factor) => zoom(view.columnWidth * factor);

const KEYS = new Map(Object.entries({
  arrowleft: (key) => STEPS[key.shiftKey ? "thread" : "event"](-1),
  arrowright: (key) => STEPS[key.shiftKey ? "thread" : "event"](1),
  arrowup: () => changeRow(-1),
  arrowdown: () => changeRow(1),
  pageup: () => STEPS.sync(-1),
  pagedown: () => STEPS.sync(1),
  home: () => go(view.columns[0]),
  end: () => go(view.columns.at(-1)),
  s: goToStore,
  n: nextMoment,
  a: toggleFocus,
  o: () => unfold(true),
  f: () => unfold(false),
  m: () => showPanel("memory"),
  b: () => showPanel("banks"),
  l: () => showPanel("locks"),
  w: () => (hangs.length ? showPanel("waits") : "This run has no hang."),
  r: () => (view.moment.report ? showReport() : "There is no report on this."),
  t: toggleTheme,
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(0.5),
  0: () => zoomBy(0),
  "?": () => $("help").showModal(),
}));

function listenToKeys() {
  addEventListener("keydown", (key) => {
    const action = KEYS.get(key.key.toLowerCase());
    // A list or a dialog keeps all its keys, and a pane those that scroll it.
    const keeper = key.key.length > 1 ? "select, dialog, .scroll" : "select, dialog";
    if (!action || key.ctrlKey || key.metaKey || key.altKey || key.target.closest?.(keeper)) return;
    key.preventDefault();
    perform(() => action(key), { isJump: action === goToStore || action === nextMoment });
  });
  // Only the Tab key is to give a pane the arrow keys, and not a click.
  for (const pane of document.querySelectorAll(".scroll")) pane.onpointerup = () => pane.blur();
}

function listenToButtons() {
  const clicks = {
    back: () => STEPS[$("stride").value](-1),
    next: () => STEPS[$("stride").value](1),
    focus: toggleFocus,
    "zoom-in": KEYS.get("+"),
    "zoom-out": KEYS.get("-"),
    theme: toggleTheme,
    keys: KEYS.get("?"),
    full: showReport,
  };
  for (const [id, action] of Object.entries(clicks)) $(id).onclick = () => perform(action);
  for (const tab of document.querySelectorAll("[data-panel]")) tab.onclick = () => perform(() => showPanel(tab.dataset.panel));
  $("slider").oninput = () => perform(() => go(view.columns[$("slider").value]));
  $("buffer").onchange = () => perform(() => {});
}

function pan(dx, dy) {
  view.left += dx / view.columnWidth;
  view.top += dy;
  drawPlot();
}

// The browser scrolls the rows, and then the page, for a wheel or a swipe that goes up or down. The rest is done here.
function listenToPointer() {
  const plot = $("plot"), area = $("area"), TREMBLE = 8;
  let last, dragged = 0;
  area.onpointerdown = (p) => {
    [last, dragged] = [p, 0];
    area.setPointerCapture(p.pointerId);
  };
  area.onpointermove = (p) => {
    if (!p.buttons || p.pointerId !== last?.pointerId) return;
    const dx = last.clientX - p.clientX, dy = last.clientY - p.clientY;
    [last, dragged] = [p, dragged + Math.hypot(dx, dy)];
    pan(dx, p.pointerType === "mouse" ? dy : 0);
  };
  area.onclick = (p) => {
    const { x, y } = area.getBoundingClientRect(), row = Math.floor((p.clientY - y + view.top) / view.rowHeight);
    if (dragged < TREMBLE) perform(() => go(nearest(row, view.left + (p.clientX - x) / view.columnWidth - 0.5)));
  };
  plot.onscroll = () => Math.abs(plot.scrollTop - view.top) >= 1 && pan(0, plot.scrollTop - view.top);
  plot.addEventListener("wheel", (w) => {
    if (!w.ctrlKey && !w.shiftKey && Math.abs(w.deltaX) <= Math.abs(w.deltaY)) return;
    w.preventDefault();
    if (w.ctrlKey) zoomBy(w.deltaY < 0 ? 1.25 : 0.8);
    pan(w.ctrlKey ? 0 : w.deltaX || w.deltaY, 0);
  }, { passive: false });
}

function refit() {
  const { width, height } = view;
  measure();
  // A scroll bar that comes or goes is no reason to lose the zoom.
  if (Math.abs(view.width - width) > 2 * view.rem) frame();
  else if (view.height !== height) revealRow();
  draw();
}

function start() {
  const show = () => draw(readAddress());
  const bufferNames = [...new Set(trace.buffers.map((b) => b.name))];
  $("moments").append(...trace.moments.map(momentButton));
  $("buffer").append(el("option", {}, "Near this step"), ...bufferNames.map((name) => el("option", { value: name }, name)));
  openAtFirst();
  show();
  listenToKeys();
  listenToButtons();
  listenToPointer();
  addEventListener("hashchange", show);
  // Refitting may change the size again, which an observer must not do at once.
  new ResizeObserver(() => {
    const plot = $("plot");
    if (plot.clientHeight !== view.height || plot.clientWidth - $("names").offsetWidth !== view.width) requestAnimationFrame(refit);
  }).observe($("plot"));
}

start();
