package fusion

import (
	"go/token"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A View says where Go's compiler sees less of the uncompiled kernel than the IR shows.
// So do the marks in the IR: the calls of ir.Passed, ir.Doubtful and ir.Stored.
type View struct {
	Doubtful  map[*ir.Var]bool // the variables that Go may keep in memory
	Ops       map[*ir.Op]Code  // what the user's own code is
	Positions map[ir.Stmt]token.Pos

	// Ordered has sums and products. If such a sum adds two such products, and Go sees no other sum of two products,
	// it leaves them in order.
	Ordered map[ir.Expr]bool

	// Big says that Go may find a function too big to inline the library's loads and stores into.
	Big bool
}

// NewView returns a View in which Go sees everything.
func NewView() View {
	return View{
		Doubtful: map[*ir.Var]bool{}, Ops: map[*ir.Op]Code{}, Positions: map[ir.Stmt]token.Pos{}, Ordered: map[ir.Expr]bool{},
	}
}

// A Code is a kind of the user's own code.
type Code int

// The kinds.
const (
	MovesValues Code = iota // does no arithmetic, as a load or a store
	RealCall                // a call that Go does not inline
	UnseenCode              // a call that Go may inline, of a function that may compute with floats
	Quotient                // x/y, of a type parameter's type
)

// Builds is a set of the builds in which Go's compiler fuses. The values are those of package genv1.
type Builds int

// The sets.
const (
	Fusing      Builds = 1 << iota // all of them
	AMD64                          // those with GOAMD64=v3 or later
	Unoptimised                    // those with -gcflags=-N or -l
	Profiled                       // those that a profile guides
)

// A Doubt is a place where it is not known how Go rounds.
type Doubt struct {
	Pos    token.Pos
	Builds Builds // Fusing or AMD64
	Why    string // and what to write instead

	// Product is where one is made that may reach the sum, if that is known. The sum's own line often shows none.
	Product token.Pos
}

const (
	respelling = "put a conversion, as in float32(x*y), around a product to round it, or use devmath.FMA"
	mayReach   = "Go may or may not fuse a product with this sum: " + respelling
	whichOfTwo = "Go may fuse either product of this sum: " + respelling
	unseen     = "Go may inline this call, whose code gen does not read: make it in a function marked //go:noinline"
	fromMemory = "Go may not fuse this sum, since an operand is in memory: " + respelling
)

type settler struct {
	View
	*state

	definitions map[*ir.Var]int
	once        map[*ir.Var]*fact // of the variables that have one assignment
	arguments   map[*ir.Var]bool  // the kernel's fields
	exits       map[*ir.Label]*exit
	outside     *exit  // in a trial of a loop, stands for all that lies outside it
	branches    []bool // for each around the statement, whether Go certainly keeps it
	block       int    // counts the points at which a basic block certainly ends

	out []ir.Stmt // the list being built
	pos token.Pos

	doubts      []Doubt
	relies      Builds // the builds in which the decisions do not hold, though they do in others
	sums        int    // at least as many as the additions of floats that Go sees
	differences bool   // there is a subtraction of floats

	// A sum of two products is in doubt, unless it is the only addition, or is Ordered and the only one of its kind.
	pair        *Doubt
	pairOrdered bool
	otherPair   bool // Go may see another
}

// Settle decides each sum of floats in the program of one thread, and removes the marks.
// It makes the kernel decline to run in the builds for which it cannot decide, and says why.
func Settle(k *ir.Kernel, view View) []Doubt {
	s := &settler{
		View: view, state: &state{facts: map[*ir.Var]*fact{}, tested: map[ir.Expr]bool{}}, block: 1,
		definitions: map[*ir.Var]int{}, once: map[*ir.Var]*fact{}, arguments: ir.Assigned(k.Setup...),
		exits: map[*ir.Label]*exit{},
	}
	for stmt := range ir.All(k.Body...) {
		for _, v := range ir.Written(stmt) {
			s.definitions[v]++
		}
	}
	k.Body = s.list(k.Body)

	switch {
	case s.pair == nil || s.sums == 1:
	case s.pairOrdered && !s.otherPair && !s.Big:
		s.rely(Profiled) // which may inline it into another function
	default:
		s.doubts = append(s.doubts, *s.pair)
	}
	var declined Builds
	if s.sums > 0 || s.differences {
		declined = s.relies
	}
	for _, d := range s.doubts {
		declined |= d.Builds
	}
	if declined != 0 {
		k.Setup = slices.Insert(k.Setup, 0, ir.Stmt(ir.NewOp(ir.Decline, ir.Faults, ir.NewInt(int64(declined)))))
	}
	return s.doubts
}

func (s *settler) doubt(builds Builds, why string, operands ...*fact) {
	d := Doubt{Pos: s.pos, Builds: builds, Why: why}
	for _, f := range operands {
		if f.product == maybe {
			d.Product = f.madeAt
		}
	}
	if !slices.Contains(s.doubts, d) {
		s.doubts = append(s.doubts, d)
	}
}

func (s *settler) rely(on Builds) { s.relies |= on }

// sum settles x+y or x-y.
func (s *settler) sum(b *ir.Binary, x, y *fact) (ir.Expr, *fact) {
	adds := b.Op == token.ADD
	if adds {
		s.sums++
	} else {
		s.differences = true
	}
	result := unknown(b)
	if x.constant != no && y.constant != no {
		result = folded(b.Op, b.Type(), x, y)
	}
	fuse := func(f ir.Func, args ...ir.Expr) (ir.Expr, *fact) {
		s.rely(Unoptimised)
		return ir.NewCall(f, b.Type(), args...), result
	}
	switch {
	case x.product == no && y.product == no:
	case x.product == maybe || y.product == maybe:
		s.doubt(Fusing, mayReach, x, y)
	case x.product == surely && y.product == surely:
		if x.fragile || y.fragile || adds && s.pair != nil {
			s.doubt(Fusing, whichOfTwo)
			s.otherPair = s.otherPair || adds // so that the first is reported too
			break
		}
		if !adds { // its operands cannot be swapped, so each processor's first rule decides
			return fuse(ir.MulSubMul, x.factors[0], x.factors[1], y.factors[0], y.factors[1])
		}
		// Those of an addition can be. Settle decides whether they are.
		s.pair = &Doubt{Pos: s.pos, Builds: Fusing, Why: whichOfTwo}
		if x.merged || y.merged {
			s.doubt(AMD64, fromMemory)
		}
		return fuse(ir.MulAddMul, x.factors[0], x.factors[1], y.factors[0], y.factors[1])
	case adds:
		product, addend, other := x, b.Y, y
		if y.product == surely {
			product, addend, other = y, b.X, x
		}
		if product.merged || other.loadedIn >= s.block {
			s.doubt(AMD64, fromMemory)
		}
		return fuse(ir.MulAdd, product.factors[0], product.factors[1], addend)
	case x.product == surely:
		return fuse(ir.MulSub, x.factors[0], x.factors[1], b.Y)
	default:
		return fuse(ir.SubMul, y.factors[0], y.factors[1], b.X)
	}
	return b, result
}
