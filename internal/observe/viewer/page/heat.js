// The banks, sectors and locks panels. Every shade has its number beside it or in it.

const BANKS = 32, WORD = 4, SECTOR = 32, LOCKS_LISTED = 32;

const brief = (n) => (n < 1000 ? `${n}` : n < 1e6 ? `${Math.round(n / 1000)}k` : `${Math.round(n / 1e6)}M`);

function shade(n, most, title, text) {
  const cell = el("span", { title }, text), share = n / most;
  if (n > 0) {
    cell.className = share > 0.6 ? "warm hot" : "warm";
    cell.style.setProperty("--share", `${share > 0.6 ? 60 + 40 * share : 15 + 45 * share}%`);
  }
  return cell;
}

// wordsOf returns the 4-byte words that a request's lanes touch, each as [buffer, index], once.
function wordsOf(request) {
  const words = new Map();
  for (const { cell } of request.events) {
    const end = cell.address + Math.min(cell.size, 128);
    for (let w = Math.floor(cell.address / WORD); w * WORD < end; w++) words.set(`${cell.buffer.id} ${w}`, [cell.buffer, w]);
  }
  return [...words.values()];
}

// banks lays out a column for each, above its number. The columns wrap if the panel is narrow.
function banks(className, columnOfBank) {
  const column = (_, bank) => el("div", {}, columnOfBank(bank), el("span", { className: "axis" }, bank));
  return el("div", { className: `banks ${className}` }, Array.from({ length: BANKS }, column));
}

// describeLanes allows for those whose events the page lacks: they are cut off, or turns of a spin.
function describeLanes({ events, lanes = events.length }) {
  return [el("b", {}, "This warp's request: "), plural(lanes, "lane"), lanes > events.length && ` (${events.length} drawn)`];
}

function requestBanks(request) {
  const depths = Array(BANKS).fill(0);
  for (const [, w] of wordsOf(request)) depths[w % BANKS]++;
  const most = Math.max(4, ...depths), clashes = (n) => request.conflicts && n > request.wavefronts - request.conflicts;
  const column = (bank) => {
    const n = depths[bank], stack = el("span", { className: clashes(n) ? "stack clash" : "stack" }, n > 0 && el("i", {}));
    stack.style.setProperty("--share", `${(100 * n) / most}%`);
    return [el("span", {}, el("b", {}, n || "")), stack];
  };
  return [
    el("p", {}, describeLanes(request), `, ${plural(request.wavefronts, "pass", "passes")}, `,
      el("span", { className: request.conflicts ? "stale" : "" }, plural(request.conflicts ?? 0, "bank conflict")), ". The words that it asks of each bank:"),
    banks("request", column),
  ];
}

function requestSectors(request) {
  const sectors = Map.groupBy(wordsOf(request).sort((a, b) => a[1] - b[1]), ([buffer, w]) => `${buffer.id} ${Math.floor((w * WORD) / SECTOR)}`);
  const perSector = SECTOR / WORD;
  const draw = (words) => el("span", {}, Array.from({ length: perSector }, (_, i) => el("i", { className: words.some(([, w]) => w % perSector === i) ? "used" : "" })));
  return [
    el("p", {}, describeLanes(request), `, ${plural(request.sectors, "sector")} of 32 bytes, `,
      el("span", { className: request.excess ? "stale" : "" }, `${request.excess ?? 0} more than needed`), ". The filled words are used."),
    el("div", { className: "sectors" }, [...sectors.values()].map(draw)),
  ];
}

function banksPanel() {
  const { request } = view.now, { words, waits } = trace.heat;
  const square = (counts, bank) => shade(counts[bank], Math.max(...counts), `bank ${bank}: ${count(counts[bank])}`, counts[bank] ? brief(counts[bank]) : "");
  const whole = [
    el("p", {}, el("b", {}, "The whole page: "), "the words that each bank served, and below them those that had to wait."),
    banks("whole", (bank) => [square(words, bank), square(waits, bank)]),
  ];
  return [
    request?.wavefronts ? requestBanks(request) : request ? requestSectors(request) : el("p", { className: "quiet" }, "This step is no access by a warp."),
    words.some(Boolean) ? whole : el("p", { className: "quiet" }, "No request on this page is to shared memory, so its 32 banks are idle."),
  ];
}

function locksPanel() {
  const { atomics, retries, hasLocks } = trace.heat, { cell } = view.now, size = atomics.length;
  const now = cell?.buffer.owner ? Math.floor(cell.address / WORD) % size : -1;
  const heat = atomics.map((n, lock) => n + retries[lock]), most = heat.reduce((a, b) => Math.max(a, b));
  const cells = heat.slice(0, 4096).map((n, lock) => {
    const square = shade(n, most, `lock ${lock}: ${plural(atomics[lock], "atomic")}, ${plural(retries[lock], "retry", "retries")}`);
    square.classList.toggle("now", lock === now);
    return square;
  });
  const busiest = [...heat.keys()].filter((lock) => heat[lock]).sort((a, b) => heat[b] - heat[a]);
  const tableRow = (tag, ...texts) => el("tr", {}, texts.map((text) => el(tag, {}, text)));
  return el("div", { className: "split" }, el("div", { className: "locks" }, cells), el("div", {},
    el("p", {}, hasLocks
      ? `A shared atomic takes one of ${size} locks: its word's address, modulo ${size}. Lock 0 is top left, 32 to a row.`
      : `${trace.card} has no lock table. These are the locks that its shared atomics would take on Kepler.`),
    el("p", {}, el("b", {}, `${plural(busiest.length, "lock")} used.`), busiest.length > LOCKS_LISTED && ` The busiest ${LOCKS_LISTED}:`),
    busiest.length > 0 && el("table", {}, tableRow("th", "lock", "atomics", "retries"),
      busiest.slice(0, LOCKS_LISTED).map((lock) => tableRow("td", lock, count(atomics[lock]), hasLocks ? count(retries[lock]) : "–")))));
}
