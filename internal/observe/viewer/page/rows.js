// The timeline's rows: either the threads of a moment, or a tree of launches, blocks, warps and lanes.

const WARP = 32;

const warpOf = (t) => Math.floor(t.rank / WARP);
// nameInBlock is empty for a thread that stands for its whole group.
const nameInBlock = (t) => (t.group.kernel && t.name.match(/thread .*/)?.[0]) || "";
const placement = (g) => (g.kernel ? listed(g.cluster, g.viewer) : g.where);

// A node of the tree has a row. While it is open its children have theirs, and while it is not, its own shows all their threads.
const node = (name, detail, threads, children) => ({ name, detail, threads, children, open: false });

function warpNode(lanes) {
  return node(`warp ${warpOf(lanes[0])}`, "", lanes, lanes.map((t) => node(nameInBlock(t), `lane ${t.rank % WARP}`, [t])));
}

function groupNode(g) {
  const warps = nameInBlock(g.threads[0]) ? [...Map.groupBy(g.threads, warpOf).values()].map(warpNode) : undefined;
  return node(g.name, placement(g), g.threads, warps);
}

function plantTree() {
  const byTask = Map.groupBy(trace.groups.filter((g) => g.threads.length), (g) => g.task);
  const launches = [...byTask.keys()].filter((task) => task >= 0).length;
  return [...byTask.values()].flatMap((groups) => {
    const [{ kernel, heading, where }] = groups, nodes = groups.map(groupNode);
    if (!kernel || (!heading && launches === 1)) return nodes;
    return { ...node(heading ?? "launch", listed(kernel, where), groups.flatMap((g) => g.threads), nodes), isLaunch: true };
  });
}

const tree = plantTree();

// pathTo returns the nodes that hold a thread, outermost first.
function pathTo(t) {
  const path = [];
  for (let nodes = tree; nodes; nodes = path.at(-1).children) path.push(nodes.find((n) => n.threads.includes(t)));
  return path;
}

// openAtFirst gives lanes rows of their own if they are few, warps if the blocks are few, and blocks if they are not very many.
function openAtFirst() {
  const blocks = trace.groups.filter((g) => g.kernel).length, fewThreads = trace.threads.length <= 9;
  const visit = (n, depth) => {
    if (!n.children) return;
    n.open = fewThreads || (n.isLaunch ? blocks <= 40 : depth === 0 && blocks <= 4 && n.threads.length > 1);
    for (const child of n.children) visit(child, n.isLaunch ? 0 : depth + 1);
  };
  for (const n of tree) visit(n, 0);
  for (const t of trace.moments.flatMap(involved)) {
    const [outermost] = pathTo(t);
    if (outermost.isLaunch) outermost.open = true;
  }
}

const involved = (moment) => [...new Set([...moment.events, moment.at].flatMap((e) => (e ? threadsOf(e) : [])))];

function focusRows(moment) {
  return involved(moment).map((t) => {
    const g = t.group, detail = listed(g.kernel && g.where?.match(/stream \d+/)?.[0], placement(g), nameInBlock(t) && `warp ${warpOf(t)}`);
    return { name: t.name, detail, threads: [t], depth: 0 };
  });
}

function treeRows(nodes = tree, depth = 0) {
  return nodes.flatMap((n) => {
    const sign = n.children ? (n.open ? "▾\u00a0" : "▸\u00a0") : "";
    const row = { name: sign + n.name, detail: n.detail, threads: n.open ? [] : n.threads, depth, node: n };
    return n.open ? [row, ...treeRows(n.children, depth + 1)] : row;
  });
}
