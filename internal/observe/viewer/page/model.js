// The trace, with its references resolved. The page's scripts are joined into one module.
// Whatever comes from the trace reaches the page only as text, through el.

const trace = JSON.parse(document.getElementById("trace").textContent);

const $ = (id) => document.getElementById(id);
const clamp = (x, lo, hi) => Math.max(lo, Math.min(hi, x));
const count = (n) => n.toLocaleString("en");
const plural = (n, noun, many = noun + "s") => `${count(n)} ${n === 1 ? noun : many}`;
const listed = (...texts) => texts.filter(Boolean).join(", ");

// el makes an element. Children that are strings become text, and false ones are left out.
function el(tag, properties, ...children) {
  const e = Object.assign(document.createElement(tag), properties);
  e.append(...children.flat(Infinity).filter((child) => child === 0 || child));
  return e;
}

// lowerBound returns how many of a sorted list's items have a lower id.
function lowerBound(list, id) {
  let lo = 0;
  for (let hi = list.length; lo < hi; ) {
    const mid = (lo + hi) >> 1;
    if (list[mid].id < id) lo = mid + 1;
    else hi = mid;
  }
  return lo;
}

// countUpTo returns how many of some events have happened once another has.
const countUpTo = (events, e) => lowerBound(events, e.id + 1);
const lastUpTo = (events, e) => events[countUpTo(events, e) - 1];

function resolve() {
  const lists = ["files", "sites", "groups", "threads", "buffers", "cells", "events", "requests", "arrows", "moments"];
  for (const name of lists) (trace[name] ??= []).forEach((item, i) => (item.id = i + 1));
  const { files, sites, groups, threads, buffers, cells, events, requests, arrows, moments } = trace;
  const link = (list, fields) => {
    for (const [field, target] of Object.entries(fields)) {
      for (const item of list) {
        const ref = item[field];
        if (ref) item[field] = Array.isArray(ref) ? ref.map((id) => target[id - 1]) : target[ref - 1];
      }
    }
  };
  link(sites, { file: files, caller: sites });
  link(groups, { launch: events, await: events });
  link(threads, { group: groups });
  link(buffers, { owner: groups });
  link(cells, { buffer: buffers, writes: events });
  link(events, { site: sites, thread: threads, cell: cells, request: requests });
  link(events, { from: events, missed: events, until: events, meet: events, lands: events, helpers: events });
  link(arrows, { from: events, to: events });
  link(moments, { at: events, events });
  link(moments.flatMap((m) => m.waits ?? []), { first: events });
  for (const m of moments) m.events ??= [];
}

const isAccess = (e) => e.cell && ["load", "store", "atomic"].includes(e.site.kind);

function indexEvent(e) {
  const { kind } = e.site;
  if (e.thread) {
    e.thread.events.push(e);
    e.thread.group.last = e;
  }
  if (isAccess(e)) for (const { events } of [e.cell, e.cell.buffer]) events.push(e);
  if (e.request) (e.request.events ??= []).push(e);
  if (e.lands) e.lands.start = e;
  if (e.meet) (e.meet.arrivals ??= []).push(e);
  if (kind === "copy") e.thread.group.copies.push(e);
  if (kind === "fence" || kind === "meet") for (const { syncs } of [trace, ...threadsOf(e)]) syncs.push(e);
}

// index gives each subject the lists of what refers to it.
function index() {
  for (const g of trace.groups) Object.assign(g, { threads: [], copies: [] });
  for (const b of trace.buffers) Object.assign(b, { cells: [], events: [] });
  for (const t of trace.threads) {
    Object.assign(t, { events: [], syncs: [] });
    t.group.threads.push(t);
  }
  for (const c of trace.cells) {
    Object.assign(c, { events: [], writes: c.writes ?? [] });
    c.buffer.cells.push(c);
  }
  for (const a of trace.arrows) for (const end of [a.from, a.to]) (end.arrows ??= []).push(a);
  trace.syncs = [];
  trace.events.forEach(indexEvent);
  trace.groups.sort((a, b) => a.task - b.task || a.rank - b.rank);
  for (const g of trace.groups) g.threads.sort((a, b) => a.rank - b.rank);
  for (const b of trace.buffers) b.cells.sort((x, y) => x.address - y.address);
}

const threadsOf = (e) => (e.thread ? [e.thread] : (e.arrivals ?? []).map((a) => a.thread));
const nextOfThread = (e) => e.thread.events[countUpTo(e.thread.events, e)];
const isWrong = (e) => e.stale || e.garbage;

// spanOf returns what goes on after an event, and the last event of that; or nothing.
function spanOf(e) {
  const { kind } = e.site;
  if (kind === "copy") return { kind: "flight", to: e.lands ?? e.thread.group.last };
  if (e.meet) return { kind: "wait", to: e.meet };
  const next = nextOfThread(e), stuck = next?.stuck && next;
  if (e.repeats) return { kind: "spin", to: stuck || e.until || next || e };
  if (stuck || kind === "arrive") return { kind: "wait", to: stuck || trace.events.at(-1) };
}

// newest returns the value of a cell once an event has happened.
const newest = (cell, e) => cell.values[countUpTo(cell.writes, e)];

// inFlight returns the copies of a block that have started by an event, and not landed.
const inFlight = (group, e) => group.copies.slice(0, countUpTo(group.copies, e)).filter((c) => !c.lands || c.lands.id > e.id);

// cellName says whose shared memory a cell is in, unless that is a thread's own block's.
function cellName(cell, thread) {
  const { owner } = cell.buffer;
  return owner && owner !== thread?.group ? `${owner.name}'s ${cell.name}` : cell.name;
}

const placeOf = (site) => (site.file ? `${site.file.name}:${site.line}` : "");

resolve();
index();
