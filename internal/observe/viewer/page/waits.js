// The waits panel: who is stuck in a hang, on what, and who could end it.

const hangs = trace.moments.filter((m) => m.waits);

function waitsPanel() {
  const { waits } = view.moment.waits ? view.moment : hangs[0];
  const item = ({ first, count: size }) => el("li", { className: first === view.now ? "now" : "" },
    el("b", {}, linkTo(first, first.thread.name), size > 1 && ` and ${count(size - 1)} more like it`),
    first.site.file && el("small", {}, ` at ${placeOf(first.site)}`), ": ", describeWait(first));
  return el("ul", { className: "waits" }, waits.map(item));
}
