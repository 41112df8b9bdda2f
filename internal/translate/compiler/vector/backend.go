package vector

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

type backend struct {
	pkg, prefix string
	targets     []*Target
	functions   []*Function
	helpers     map[string]map[GoFunc]string // by architecture: the text of each, after its name
}

// New returns a back end for one generated file of a package. The names that it declares start with prefix.
//
// At run time, each of the targets that the processor has takes as many threads as it can, and
// leaves the rest to the next. So of those for one architecture, the widest must come first.
func New(pkg, prefix string, targets []*Target) ir.Backend {
	return &backend{pkg: pkg, prefix: prefix, targets: targets, helpers: map[string]map[GoFunc]string{}}
}

func (b *backend) Threads(k *ir.Kernel, threads *ir.Threads, lo, hi [3]string, g ir.GoScope) (string, ir.Verdict) {
	var why ir.Verdict
	var chosen [][]*emitter // for each target
	for _, t := range b.targets {
		emitters, refusal := b.compile(t, k, threads)
		if emitters == nil {
			why = refusal // that of the last target, which asks least
			continue
		}
		chosen = withTarget(chosen, emitters)
	}
	var calls, done []string
	for _, emitters := range chosen {
		for _, e := range emitters {
			calls = append(calls, e.entry(b.add(e), lo, hi, g))
		}
		last := emitters[len(emitters)-1]
		done = append(done, fmt.Sprintf("%s, %d threads at a time", last.target.Name, last.widest))
	}
	if calls == nil {
		return "", why
	}
	return strings.Join(calls, "\n"), ir.Verdict{Text: strings.Join(done, "; ")}
}

// compile returns a target's functions for a loop, in the order in which they run, or why there are none.
func (b *backend) compile(t *Target, k *ir.Kernel, threads *ir.Threads) ([]*emitter, ir.Verdict) {
	var unknown ranges.Table
	columns := min(unknown.Of(threads.Hi[0]).Hi, unknown.Of(ir.Sub(threads.Hi[0], threads.Lo[0])).Hi)
	fewest := max(t.Lanes(), 8) // fewer are not worth a call
	if t.Fallback != nil && t.hasCheapMasks() {
		fewest = t.Fallback.Lanes() + 1
	}
	if columns < int64(fewest) {
		return nil, ir.Verdict{Text: fmt.Sprintf("fewer than %d threads run", fewest), Few: true}
	}
	single, why := b.attempt(t, k, threads, style{rows: 1})
	if single == nil {
		return nil, why
	}
	all := []*emitter{single}
	if k.Dims > 1 && !threads.Lockstep && !ir.Equal(threads.Hi[1], ir.Add(threads.Lo[1], ir.NewInt(1))) {
		paired, _ := b.attempt(t, k, threads, style{rows: 2})
		// The accesses of two rows may keep one another from merging.
		if paired != nil && paired.widest >= single.widest && paired.serial() <= 2*single.serial() {
			all = []*emitter{paired, single}
		}
	}
	if single.reordered { // a kernel may well work in place
		if cautious, _ := b.attempt(t, k, threads, style{rows: 1, cautious: true}); cautious != nil {
			all = append(all, cautious)
		}
	}
	return all, ir.Verdict{}
}

// A refusal is the panic by which a step leaves the loop to the scalar code.
type refusal ir.Verdict

func decline(format string, args ...any) { panic(&refusal{Text: fmt.Sprintf(format, args...)}) }

// declineAt is decline with a statement to blame.
func declineAt(s ir.Stmt, why string) { panic(&refusal{Text: why, Site: ir.SiteOf(s)}) }

// blame, when it is deferred, lays a refusal that has no line yet to that of a statement.
func blame(s ir.Stmt) {
	p := recover()
	if r, ok := p.(*refusal); ok && !r.Site.IsValid() {
		r.Site = ir.SiteOf(s)
	}
	if p != nil {
		panic(p)
	}
}

// attempt returns the function in one style, or nil and why not.
func (b *backend) attempt(t *Target, k *ir.Kernel, threads *ir.Threads, how style) (e *emitter, why ir.Verdict) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *refusal:
			why = ir.Verdict(*r)
		default:
			panic(r)
		}
	}()
	l := analyse(t, k, threads, how)
	l.findLeaps(threads)
	if l.lockstep {
		return l.compileWarps(b.prefix), ir.Verdict{}
	}
	return l.compile(b.prefix), ir.Verdict{}
}

// add adds a function, and returns its name. That comes from its text, so equal
// loops share one, and Go from one run of the compiler cannot call assembly from another.
func (b *backend) add(e *emitter) string {
	var params []string
	for _, p := range e.params {
		params = append(params, p.name+" "+p.goType)
	}
	f := &Function{
		Code:      e.code,
		Target:    e.target,
		Signature: "(" + strings.Join(params, ", ") + ") int",
		Arguments: len(params),
	}
	sum := sha256.Sum256(fmt.Append(nil, f.Signature, f.FrameBytes, e.target.Printer.Body(f)))
	f.Name = fmt.Sprintf("%sVector%X", b.prefix, sum[:5])
	if slices.ContainsFunc(b.functions, func(o *Function) bool { return o.Name == f.Name }) {
		return f.Name
	}
	b.functions = append(b.functions, f)
	if b.helpers[e.target.Arch] == nil {
		b.helpers[e.target.Arch] = map[GoFunc]string{}
	}
	maps.Copy(b.helpers[e.target.Arch], e.helpers)
	return f.Name
}
