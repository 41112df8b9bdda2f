// The sentence about the present step.

const code = (text) => el("code", {}, text);
const linkTo = (e, text) => el("button", { className: "link", onclick: () => follow(e) }, text);

// The calls of the host and of streams, and transfers: what each says before its subject, and in place of one.
const CALLS = {
  allocate: ["allocates"], free: ["frees"], fill: ["fills"], "copy from": ["copies from"], "copy to": ["writes to"], "copy lands": ["has its copy land in"],
  launch: ["launches"], begin: ["begins"], end: ["has finished"],
  synchronize: ["has waited for", "the work"], interrupted: ["stops waiting for", "the work"],
  Copy: ["asks for", "a copy"], CopyAsync: ["enqueues", "a copy"], FillAsync: ["enqueues", "a fill"], FreeAsync: ["enqueues", "a free"],
  Record: ["enqueues", "an event"], Wait: ["enqueues", "a wait for an event"],
  record: ["records", "an event"], "wait for event": ["waits for", "an event"],
  Go: ["starts", "a host thread"], start: ["starts"], join: ["has waited for", "a host thread"],
};

function describeCall(e) {
  const { op } = e.site, [verb, object] = CALLS[op], subject = e.subject ? code(e.subject) : object;
  return [verb, subject && [" ", subject], e.where && ` ${e.where}`, op === "interrupted" ? ", which did not finish." : "."];
}

function describeMeeting(e) {
  const { op, scope } = e.site, threads = e.arrivals?.length;
  const who = threads === 1 ? "1 thread is done at " : threads ? `${count(threads)} threads meet at ` : "Threads meet at ";
  return [who, code(op), `, which orders ${e.subject ?? (scope ? "their accesses" : "no memory")}.`];
}

// describeWait says what the thread of a hang's mark waits for, and who could end that.
function describeWait(e) {
  const helpers = (e.helpers ?? []).map((helper, i) => [i > 0 && ", ", linkTo(helper, helper.thread.name)]);
  const [before, after] = e.unsure ? [" Who is left: ", ". The run does not show whether their code would end the wait."] : [" Who could end the wait: ", "."];
  return [`${e.stuck}. ${e.remedy}`, helpers.length > 0 && [before, helpers, after]];
}

function describeAction(e) {
  const { kind, op } = e.site, cell = e.cell && code(cellName(e.cell, e.thread));
  if (e.stuck) return ["is stuck, ", describeWait(e)];
  if (kind === "meet") return describeMeeting(e);
  if (kind === "arrive") return ["waits at ", code(op), e.meet ? "." : ", and gets no further on this page."];
  if (kind === "fence") return ["calls ", code(op), "."];
  if (kind === "copy") return [`starts ${op.startsWith("a") ? "an" : "a"} ${op} to `, code(e.subject), e.lands ? "." : ", which no wait on this page covers."];
  if (op === "copy signals") return ["has its copies signal ", code(e.subject), "."];
  if (op === "cluster arrival") return ["arrives at its cluster's barrier."];
  if (kind === "order") return ["calls ", code(op), e.subject && ` for ${e.subject}`, "."];
  if (kind === "retry") return ["loses the lock of ", cell, `: ${plural(e.losers, "lane")} must try again.`];
  if (kind === "fault") return [el("span", { className: "stale" }, `gets no further: ${op}.`)];
  if (kind === "earlier") return [`made this ${op} before the part of the run that this page keeps.`];
  if (!cell) return describeCall(e);
  if (kind === "store") return ["stores ", code(e.stored), " in ", cell, "."];
  if (e.stored) return ["changes ", cell, " from ", code(e.loaded), " to ", code(e.stored), "."];
  return [kind === "load" ? "loads " : "changes nothing, and finds ", code(e.loaded), kind === "load" ? " from " : " in ", cell, "."];
}

const NOUNS = { allocate: "allocation", "copy to": "write", "copy lands": "copy", "copy signals": "copy", end: "end of the launch" };

function linkToDeed(e) {
  const { op } = e.site;
  return linkTo(e, `${e.thread.name}'s ${NOUNS[op] ?? op.replace("atomics.", "")}`);
}

function describeLinks(e) {
  const alarm = (text) => el("span", { className: "stale" }, text), flying = view.thread ? inFlight(view.thread.group, e).length : 0;
  // A join's arrow starts at the other thread's last event, whatever that is.
  const order = e.site.op === "join" ? " That is after " : " It synchronizes with ";
  return [
    e.repeats > 0 && ` It does so ${count(e.repeats + 1)} times.`,
    e.from && [e.partly ? " Part of the value comes from " : " The value comes from ", linkToDeed(e.from), "."],
    e.garbage && alarm(e.stale ? " It is garbage." : " Garbage: nothing has written it yet."),
    e.stale && [alarm(e.stored ? " It overwrites, unseen, " : " Stale: it misses "), e.missed ? linkToDeed(e.missed) : "a newer store", "."],
    (e.arrows ?? []).filter((a) => a.to === e).map((a) => [order, linkToDeed(a.from), "."]),
    e.lands && [" It is in flight until ", linkTo(e.lands, "it lands"), "."],
    e.start && [" That was in flight since ", linkTo(e.start, "its start"), "."],
    flying > 0 && ` The block has ${plural(flying, "copy", "copies")} in flight.`,
  ];
}

// drawStep may add a notice, which says why a key has done nothing.
function drawStep(notice) {
  const e = view.now, g = e.thread?.group;
  const context = g?.heading && el("span", { className: "quiet" }, ` (${listed(g.kernel, g.where)})`);
  $("step").replaceChildren(el("span", {}, g && [el("b", {}, e.thread.name), " "], describeAction(e), describeLinks(e), context, notice && [" ", el("mark", {}, notice)]));
}
