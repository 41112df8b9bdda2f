// The address holds the step and the view, as in #moment=2&event=509&threads=all, so that a link or a reload comes back to them.

function addressOfView() {
  const fields = {
    moment: view.moment.id,
    event: view.now.id,
    threads: canFocus() && !view.focused && "all",
    panel: view.panel !== panelOf(view.moment) && view.panel,
    buffer: $("buffer").selectedIndex > 0 && $("buffer").value,
    theme: document.documentElement.dataset.theme,
  };
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

// Browsers allow as few as 100 changes in 10 seconds, which a held key exceeds. Past a part of that, only the last of a burst is made.
const PROMPT_CHANGES = 50, CHANGE_PERIOD = 10_000, PAUSE = 250;
let recentChanges = 0, postponed;

// A jump gets an entry in the browser's history, so that its Back button returns from there. A step replaces the last.
function writeAddress(isJump) {
  const write = () => {
    history[isJump ? "pushState" : "replaceState"](null, "", addressOfView());
    recentChanges++;
    setTimeout(() => recentChanges--, CHANGE_PERIOD);
  };
  clearTimeout(postponed);
  if (addressOfView() === location.hash) return;
  if (recentChanges < PROMPT_CHANGES) write();
  else postponed = setTimeout(write, PAUSE);
}

// readAddress ignores a field that this page has no use for, as one from another run.
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1)), root = document.documentElement.dataset;
  const item = (list, name) => list[fields.get(name) - 1];
  clearTimeout(postponed);
  if (["light", "dark"].includes(fields.get("theme"))) root.theme = fields.get("theme");
  $("buffer").selectedIndex = Math.max(0, [...$("buffer").options].findIndex((option, i) => i > 0 && option.value === fields.get("buffer")));
  openMoment(item(trace.moments, "moment") ?? trace.moments[0]);
  if (fields.get("threads") === "all") setFocus(false);
  go(item(trace.events, "event"));
  showPanel(fields.get("panel"));
}
