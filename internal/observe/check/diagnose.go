package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/source/srcmap"
)

func (q *inquiry) diagnose(h hazard, level insight) diagnosis {
	lang := q.lang()
	switch h {
	case narrowScope:
		return q.tooNarrow()
	case exposedAtomic:
		store := q.side(func(r record) bool { return !r.updates() })
		return diagnosis{
			core.MissingAtomic, "a store can be lost inside an atomic",
			fmt.Sprintf("Up to Pascal (this is %s), a shared atomic loads and then stores, and only other atomics wait for it.", q.crews[0].stream.device.Arch.Name),
			fmt.Sprintf("use %s at %v, or call %s between the two.", lang.Name(op.Exch), at(store), lang.Call(op.SyncThreads)),
		}
	case splitAtomic:
		return diagnosis{
			core.MissingHostWait, "an atomic on mapped memory is not atomic against " + q.stranger(),
			"Even at system scope, the device loads over the bus and stores later, unless the card has " + lang.Term(core.TermHostAtomics) + ".",
			"let each side update a location of its own, and combine them after waiting for the stream.",
		}
	case freedInUse:
		return diagnosis{
			0, "freed while work that uses it may still run", lang.Term(core.TermFree) + " waits for no non-blocking stream, and the host has not waited for this one.",
			fmt.Sprintf("call %s on the stream before %v.", lang.Term(core.TermSynchronize), at(q.later)),
		}
	case volatileRace:
		return q.volatile()
	case sameValue:
		return diagnosis{
			core.MissingAtomic, "several threads store the same value", "Today's cards keep that value, but CUDA calls it a race, and leaves it undefined.",
			fmt.Sprintf("let one thread store at %v, or use %s.", at(q.later), lang.Name(op.Store)),
		}
	case mixedSizes:
		return diagnosis{
			core.MissingAtomic, "atomics of different sizes overlap", "Each is indivisible, but PTX promises no order between them.",
			fmt.Sprintf("use one size at %v and at %v.", at(q.earlier), at(q.later)),
		}
	case returnedWriter:
		fix := fmt.Sprintf("let the thread of %v call the barrier before it returns.", at(q.earlier))
		if l := q.c.own(srcmap.Branch, q.block.barrier, q.earlier.stack()); l != (line{}) {
			fix = fmt.Sprintf("move the barrier at %v out of its branch, so that the thread of %v calls it too.", l, at(q.earlier))
		}
		return diagnosis{core.MissingBarrier, "the writer returned before the barrier", "The barrier waits for that, but promises order only to the threads that call it.", fix}
	default:
		return q.plain(level)
	}
}

func at(r record) line { return lineOf(r.stack()) }

// side returns the earlier access if it is the wanted one, and otherwise the later.
func (p *pair) side(wanted func(record) bool) record {
	if wanted(p.earlier) {
		return p.earlier
	}
	return p.later
}

// stranger says who, besides a device's thread, takes part in a race between sides.
func (q *inquiry) stranger() string {
	if q.betweenStreams() {
		return "another device"
	}
	return "the host"
}

func (q *inquiry) tooNarrow() diagnosis {
	need, other := q.need, "another block"
	if need == op.SystemScope && q.last.space() == core.Mapped && q.earlier.changes() && q.later.changes() && (q.crews[0].splits(q.earlier) || q.crews[1].splits(q.later)) {
		return q.diagnose(splitAtomic, certain) // no scope would help
	}
	if need == op.DeviceScope && max(q.earlier.scope(), q.later.scope()) == op.ClusterScope {
		other = "a block of another cluster"
	}
	if need == op.SystemScope {
		other = q.stranger()
	}
	narrow := q.side(func(r record) bool { return r.scope() < need })
	lines := at(narrow).String()
	if q.later.scope() < need && at(q.later) != at(narrow) {
		lines += " and " + at(q.later).String()
	}
	return diagnosis{
		core.MissingScope, fmt.Sprintf("%v scope is too narrow for %s", narrow.scope(), other),
		"Two atomics are atomic against each other only if the scope of each includes the other's thread.",
		fmt.Sprintf("%s at %s.", q.widen(narrow, need), lines),
	}
}

// widen says how to give an atomic or a fence a wider scope.
func (p *pair) widen(r record, s op.Scope) string {
	lang := p.lang()
	if s == op.ClusterScope && lang == core.CUDA && !r.isFence() {
		s = op.DeviceScope // CUDA C++ has no atomic of cluster scope
	}
	switch {
	case r.isFence():
		return "use " + lang.Choose(s.Fence().String(), lang.Call(s.Fence()))
	case lang == core.Go:
		return "pass " + lang.Scope(s)
	case !r.updates() || r.order() != core.Relaxed:
		return "use " + lang.Scope(s)
	}
	// The scope of an atomic function is the end of its name.
	name := lang.Name(r.op())
	if s != op.DeviceScope {
		name += "_" + s.String()
	}
	return fmt.Sprintf("use %s (or %s)", name, lang.Scope(s))
}

func (q *inquiry) volatile() diagnosis {
	v := q.side(func(r record) bool { return r.mode() == core.Volatile })
	d := diagnosis{
		core.MissingAtomic, "volatile is not atomic", "PTX defines the result, but CUDA C++ calls it a race, and volatile orders nothing.",
		fmt.Sprintf("use %s and %s in place of the volatile access at %v.", q.lang().Name(op.Load), q.lang().Name(op.Store), at(v)),
	}
	if q.distance <= sameBlock && q.earlier.mode() == q.later.mode() {
		b := q.missingBarrier()
		d.missing, d.message = b.missing, "only volatile stands between the threads"
		d.fix = b.fix + " If it is a flag, use atomics."
		if q.distance == sameWarp {
			d.message, d.detail = "only volatile stands between the lanes", "Neither volatile nor sharing a warp orders them: from Volta on, lanes run at their own pace."
		}
	}
	return d
}

func (q *inquiry) plain(level insight) diagnosis {
	plain := q.side(func(r record) bool { return !r.strong() })
	other := q.side(func(r record) bool { return r != plain })
	lang := q.lang()
	atomic := lang.Name(plain.op())
	if q.need == op.SystemScope {
		atomic = "an atomic of system scope " + lang.Choose("(hostmap.AtomicLoad or AtomicStore on the host)", "(cuda::atomic_ref with cuda::thread_scope_system)")
	}
	switch {
	case level == lostUpdate:
		return q.update(q.later, q.later)
	case level == plainPoll && plain.writes() && other.strong():
		return diagnosis{
			core.MissingAtomic, "a flag is set with a plain store", "A plain store releases nothing, even after a fence, and the compiler may move it or leave it out.",
			fmt.Sprintf("use %s at %v.", atomic, at(plain)),
		}
	case level == plainPoll:
		return diagnosis{
			core.MissingAtomic, "a plain load waits for another's store", "The compiler may keep the first value in a register, and loop for ever.",
			fmt.Sprintf("use %s at %v and at %v, with release and acquire if the flag guards other data.", lang.Choose("atomics", "cuda::atomic_ref"), at(q.earlier), at(q.later)),
		}
	case other.strong() && plain.mode() == core.Plain && (q.distance == sameLaunch || (q.distance < apart && other.mode() == core.Strong && !other.combines())):
		return q.amongAtomics(plain, other, atomic)
	case q.distance <= sameBlock:
		return q.missingBarrier()
	case q.need == op.ClusterScope:
		return q.missingClusterSync()
	case q.distance == sameLaunch:
		return q.missingGridSync()
	}
	return q.wait()
}

// amongAtomics explains a plain access that races with an atomic. replacement is the atomic that would do the same.
func (q *inquiry) amongAtomics(plain, other record, replacement string) diagnosis {
	lang := q.lang()
	d := diagnosis{
		core.MissingAtomic, fmt.Sprintf("a plain %s meets %s", plain.name(lang), other.name(lang)), "An atomic is safe only against other atomics.",
		fmt.Sprintf("use %s at %v; or, if it must come before or after them all, %s.", replacement, at(plain), q.separate()),
	}
	if other.mode() != core.Strong || !other.updates() {
		return d
	}
	// To make the plain access indivisible would leave it as early or as late as it is.
	switch first := order(plain.stack(), other.stack()) < 0; {
	case plain.writes() && plain.isMarked(), !plain.writes() && q.isSource(plain):
		d.fix = q.update(plain, plain).fix
	case !plain.writes() && other.op() == op.Exch && q.feedsExchange(plain):
		d.missing, d.message = core.MissingLock, "an exchange depends on a plain load, which another exchange can outdate"
		d.detail = "Only the exchange is indivisible, and another thread can come between it and the load. An atomic load would end the race, and leave that gap."
		d.fix = fmt.Sprintf("hold a lock from before %v until after the last exchange that depends on it; if one atomic, such as %s, can do the whole update, use that.", at(plain), lang.Name(op.Add))
	case plain.writes() && q.isTestedUpdate(plain):
		d.fix = q.update(q.sources(q.stepsAt(plain))[0].record, plain).fix
	case plain.writes() && first:
		d.detail = "The store may come after some of the updates, and wipe them out."
		if d.fix = q.separate() + "."; q.last.space() != core.Shared {
			d.fix = fmt.Sprintf("give it its first value before the launch, in place of %v; or %s", at(plain), d.fix)
		}
	case !plain.writes() && !first && other.combines():
		d.detail = "The load may come before some of the updates, and miss them."
		d.fix = fmt.Sprintf("if it needs them all, %s; if any value so far will do, use %s at %v.", q.separate(), replacement, at(plain))
	}
	return d
}

// isSource reports whether threads store to the elements that they load at the spot of a load.
func (q *inquiry) isSource(load record) bool {
	stores := slices.DeleteFunc(slices.Clone(q.steps), func(s step) bool { return s.strong() || !s.writes() })
	return slices.ContainsFunc(q.sources(stores), func(s source) bool { return s.sole && q.spot(s.record) == q.spot(load) })
}

// exchanges matches a statement that calls an atomic exchange.
var exchanges = regexp.MustCompile(`\.Exch\(|atomicExch\w*\(|\.exchange\(`)

// feedsExchange reports whether a load is among the arguments of an exchange, or threads go on to exchange the element that they load there.
func (q *inquiry) feedsExchange(load record) bool {
	text := q.c.text(at(load))
	if call := exchanges.FindStringIndex(text); call != nil && !strings.ContainsAny(text[:call[0]], "(") {
		return true
	}
	swaps := slices.DeleteFunc(slices.Clone(q.steps), func(s step) bool { return s.op() != op.Exch })
	return slices.ContainsFunc(q.sources(swaps), func(s source) bool { return q.spot(s.record) == q.spot(load) && !q.spins() })
}

// isTestedUpdate reports whether threads make a store only by what they have loaded from its element.
func (q *inquiry) isTestedUpdate(store record) bool {
	sources := q.sources(q.stepsAt(store))
	return len(sources) > 0 && q.condition(sources[0].record, store).Exists()
}

// separate says how to order all the threads of a race at once.
func (q *inquiry) separate() string {
	if q.distance <= sameBlock {
		return fmt.Sprintf("call %s %s", q.lang().Call(op.SyncThreads), q.gap())
	}
	if q.need == op.ClusterScope {
		return q.separateCluster()
	}
	return fmt.Sprintf("start a second kernel, or call %s in a cooperative launch, %s", q.lang().Call(op.SyncGrid), q.gap())
}

func (q *inquiry) missingBarrier() diagnosis {
	lang := q.lang()
	if q.distance == sameWarp {
		return diagnosis{
			core.MissingWarpSync, "no barrier between two lanes of a warp",
			fmt.Sprintf("Sharing a warp orders nothing, and nor does a shuffle, a vote, or a %s whose mask leaves one out.", lang.Name(op.WarpSync)),
			fmt.Sprintf("call %s %s, where all lanes reach it.", lang.Call(op.WarpSync), q.gap()),
		}
	}
	return diagnosis{
		core.MissingBarrier, "no barrier between two threads of a block", "Either may come first, since the warps of a block run at their own pace.",
		q.separate() + ", where all threads reach it.",
	}
}

func (q *inquiry) missingGridSync() diagnosis {
	store := q.side(record.writes)
	other := q.side(func(r record) bool { return r != store })
	return diagnosis{
		core.MissingGridSync, "nothing orders the two blocks",
		fmt.Sprintf("Blocks run in any order, and %s holds only the caller's own.", q.lang().Call(op.SyncThreads)),
		fmt.Sprintf("if the blocks should use different elements, mend the index at %s; if one needs the other's result, %s.", q.indexLines(store, other), q.separate()),
	}
}

// wait explains a race between tasks or host threads.
func (q *inquiry) wait() diagnosis {
	x, y, lang := q.crews[0], q.crews[1], q.lang()
	switch {
	case x.stream != nil && x.stream == y.stream:
		return q.missingDependencySync()
	case q.betweenStreams():
		if x.serial > y.serial {
			x, y = y, x
		}
		d := diagnosis{
			core.MissingStreamWait, "nothing orders the two streams", "Work in different streams may run in any order, or at once.",
			fmt.Sprintf(lang.Choose("put both in one stream, or Record an event on stream %d after %v and make stream %d Wait for it before %v.",
				"put both in one stream, or call cudaEventRecord on stream %d after %v and cudaStreamWaitEvent on stream %d before %v."),
				x.stream.number, lineOf(x.stack), y.stream.number, lineOf(y.stack)),
		}
		if x.stream.implicit || y.stream.implicit {
			d.detail = lang.Choose("Device.Launch", "The default stream") + " is not ordered with a non-blocking stream or a peer, so the two may run in any order, or at once."
			d.fix = fmt.Sprintf("put both in one stream, or wait for the work of %v before %v.", lineOf(x.stack), lineOf(y.stack))
		}
		return d
	case x.stream == nil && y.stream == nil:
		return diagnosis{
			core.MissingHostWait, "nothing orders the two host threads", "Only Device.Go, its wait and hostmap's atomics order host threads.",
			fmt.Sprintf("wait for the other thread first, or use hostmap's atomics at %v and at %v.", at(q.earlier), at(q.later)),
		}
	}
	host, task := q.earlier, y
	if x.stream != nil {
		host, task = q.later, x
	}
	return diagnosis{
		core.MissingHostWait, "the host has not waited for the stream",
		fmt.Sprintf("The work enqueued at %v may still be running: the host's accesses wait for no stream, and its copies only for blocking ones.", lineOf(task.stack)),
		fmt.Sprintf("call %s on the stream before %v, or move that line ahead of %v.", lang.Term(core.TermSynchronize), at(host), lineOf(task.stack)),
	}
}
