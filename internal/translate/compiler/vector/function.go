package vector

import (
	"cmp"
	"fmt"
	"go/types"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// A param is one word-aligned argument of the function.
type param struct {
	name, goType string
	value        ir.Expr // nil for the bounds, the block and a queue
	queue        *queue
}

// An emitter writes the function for a loop.
type emitter struct {
	*loop
	*Builder
	target *Target
	prefix string // of the names that it declares

	// What the Go around the function must provide.
	params  []param
	helpers map[GoFunc]string // the functions that it calls, and their text after the name
	longest map[*ir.Var]int64 // the greatest length that a slice may have
	widest  int64             // the most threads in a chunk
	yields  int               // a number of columns that is just one group of the next target's, and is left to that
	code    *regalloc.Code

	repeatsStores bool // to memory that other workers see

	// Where things are, throughout the function.
	bases  map[*ir.Var]regalloc.Mem
	room   map[extent]regalloc.Reg // how many indices of a Shared slice can start such an extent
	heads  map[*queue]regalloc.Mem
	block  Argument
	giveUp regalloc.Label

	// The state at the current point.
	env        map[*ir.Var]value
	regions    []region
	exits      map[*ir.Label]*join
	gone       bool // control does not reach it
	prefetched map[regalloc.Mem]bool
	inTail     bool // see tail.go
}

// A value is where a variable is: an integer that does not vary is a linear, and all else a vec.
type value struct {
	linear linear
	vec    Vec // may also hold the low lanes of a linear
}

// emit writes a function that runs as many whole groups of columns as the
// bounds hold, and returns the first column that is left. It takes chunks of
// each number of groups in turn, and then perhaps a tail.
func (l *loop) emit(prefix string, chunks []int) *emitter {
	e := &emitter{
		loop:    l,
		Builder: newBuilder(l.target),
		target:  l.target,
		prefix:  prefix,
		helpers: map[GoFunc]string{},
		longest: map[*ir.Var]int64{},
		widest:  int64(chunks[0] * l.target.Lanes()),
		bases:   map[*ir.Var]regalloc.Mem{},
		room:    map[extent]regalloc.Reg{},
		env:     map[*ir.Var]value{},
		exits:   map[*ir.Label]*join{},

		prefetched: map[regalloc.Mem]bool{},
	}
	if l.unfused {
		e.Need("NeverFuses")
	}
	var lo, hi [3]regalloc.Reg
	for d := range l.kernel.Dims {
		lo[d] = e.readParam(fmt.Sprint("lo", d), "int", nil)
		hi[d] = e.readParam(fmt.Sprint("hi", d), "int", nil)
	}
	if ir.Contains(l.body, mayRunLong) {
		e.block = e.param("b", "*"+runtimeImport+".Block", nil)
	}
	e.findBases()
	e.findQueues()
	inputs := e.loadInputs()
	e.giveUp = e.f.NewLabel()
	e.setResult(lo[0])

	begin := func(groups int) {
		e.groups = groups
		for v, in := range inputs {
			if in.vec != nil {
				in.vec = e.repeat(in.vec[0], sizeOf(v.T))
			}
			e.env[v] = in
		}
		e.env[l.laneVar] = value{}
		e.env[l.widthVar] = value{linear: linear{offset: e.width()}}
	}
	for _, groups := range chunks {
		begin(groups)
		whole := e.pure(isa.ScalarAnd, 0, e.register(of(hi[0]).minus(of(lo[0]))), -e.width())
		end, done := e.register(of(lo[0]).plus(of(whole))), e.f.NewLabel()
		e.jumpIf(done, isa.IfZero, 8, whole)
		e.f.Open()
		e.nest(l.kernel.Dims-1, lo, [3]regalloc.Reg{end, hi[1], hi[2]})
		e.f.Close()
		e.f.Mark(done)
		lo[0] = end
		e.setResult(end)
	}
	if l.hasTail() {
		begin(1)
		e.tail(lo, hi)
	}
	e.f.Mark(e.giveUp)
	e.code = e.f.Finish()
	return e
}

// nest writes the loops over the axes from d down. None is empty.
func (e *emitter) nest(d int, lo, hi [3]regalloc.Reg) {
	i, top := e.f.New(regalloc.General), e.f.NewLabel()
	e.f.Move(i, lo[d])
	e.f.OpenLoop()
	e.f.Mark(top)
	e.f.Settle(i)
	e.env[e.kernel.Thread[d]] = value{linear: of(i)}
	if d > 0 {
		e.nest(d-1, lo, hi)
	} else {
		// With one axis, the chunks that are done need not run again if a guard fails.
		if e.kernel.Dims == 1 && ir.Has[*ir.Guard](e.body...) {
			e.setResult(i)
		}
		if e.inTail {
			e.bodyUpTo(i, hi[0])
		} else {
			e.list(e.body)
		}
		e.drainByThread()
		e.forget(ir.Assigned(e.body...))
		e.gone = false
	}
	step := [3]int64{e.width(), e.rows, 1}[d]
	e.f.Move(i, e.read(isa.Address, 0, regalloc.Mem{Base: i, Disp: step}))
	e.jumpIf(top, isa.IfLess, 0, i, hi[d])
	e.f.Close()
}

// param adds an argument. All must be added before the result is first set, since that lies after them.
func (e *emitter) param(name, goType string, value ir.Expr) Argument {
	e.params = append(e.params, param{name: name, goType: goType, value: value})
	return Argument{name, 8 * (len(e.params) - 1)}
}

func (e *emitter) readParam(name, goType string, value ir.Expr) regalloc.Reg {
	return e.read(isa.ScalarLoadUnsigned, 8, e.param(name, goType, value))
}

func (e *emitter) setResult(column regalloc.Reg) {
	e.act(isa.ScalarStore, 8, column, Argument{"ret", 8 * len(e.params)})
}

// findBases finds where each slice and each local array starts, and where those slices end whose ends matter.
func (e *emitter) findBases() {
	for s := range ir.All(e.body...) {
		m, isAccess := e.memories[ir.MemOfAccess(s)]
		if !isAccess {
			continue
		}
		switch _, known := e.bases[m.slice]; {
		case known:
		case m.cells > 0:
			e.bases[m.slice] = e.f.Scratch(m.cells * m.size * maxChunk)
		default:
			name, start := fmt.Sprint("mem", len(e.bases)), cmp.Or(m.table, ir.Expr(m.slice))
			e.bases[m.slice] = regalloc.Mem{Base: e.readParam(name, runtimeImport+".Pointer", start)}
		}
		e.findRoom(s, m)
	}
}

// loadInputs reads the inputs. Go passes each as a 64-bit integer: a float's bits, or all ones for true.
func (e *emitter) loadInputs() map[*ir.Var]value {
	values := map[*ir.Var]value{}
	for i, in := range e.inputs {
		r := e.readParam(fmt.Sprint("in", i), "int64", in.value)
		switch t := in.v.T; {
		case isInteger(t):
			values[in.v] = value{linear: of(r)}
		case isBool(t):
			values[in.v] = value{vec: e.toMask(4, Vec{e.broadcast(r, 4)})}
		default:
			values[in.v] = value{vec: Vec{e.broadcast(r, sizeOf(t))}}
		}
	}
	return values
}

func (e *emitter) forget(vars varSet) {
	for v := range vars {
		delete(e.env, v)
	}
}

// isLinear reports whether x is computed in general registers.
func (e *emitter) isLinear(x ir.Expr) bool { return isInteger(x.Type()) && !e.varies(x) }

// isWide reports whether a variable that is not linear takes 64 bits a lane.
func (e *emitter) isWide(v *ir.Var) bool {
	return sizeOf(v.T) == 8 && (isFloat(v.T) || e.fit(v) == tooWide)
}

// laneSize is the bytes that a lane takes in the natural vec of a type.
func laneSize(t types.Type) int64 { return max(sizeOf(t), 4) }
