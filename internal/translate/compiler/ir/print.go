package ir

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Print returns statements as text, for people and for tests. The text has Go's syntax, and package irtest reads it.
//
//	x = a[i]                              a Load if a is a Mem; volatile(a[i]) if it is Volatile
//	a[i] = x                              a Store
//	old = atomicAdd(a[i], x)              an Update; atomicCAS(a[i], compare, x) has one more operand
//	check(within(i, n))                   a Guard; checkOrBail if it only gives up its thread loop
//	a.at(id)                              an Index of a Mem, in an expression
//	for range threadLoop(lo, hi) { }      a Threads, with bounds for each axis and then any step
//	for range machine() { }               a Machine
//
// Ops and Waits are calls. A variable has the type of the first value that it is given.
func Print(list ...Stmt) string {
	p := newPrinter(list)
	p.list(list)
	return p.String()
}

// String is [Print] for a whole kernel. Setup comes first, as a block that is labelled "setup".
func (k *Kernel) String() string {
	p := newPrinter(k.Body)
	for _, v := range k.given() { // they keep their names
		p.expr(v)
	}
	if len(k.Setup) > 0 {
		p.line("setup: {")
		p.inside(k.Setup)
		p.line("}")
	}
	p.list(k.Body)
	return p.String()
}

// PrintExpr is [Print] for an expression.
func PrintExpr(e Expr) string { return newPrinter(nil).expr(e) }

// given returns the variables that no statement assigns: the receiver, and the thread's place in its launch.
func (k *Kernel) given() []*Var {
	return slices.Concat([]*Var{k.Receiver, k.Rank, k.Size}, k.Thread[:], k.BlockIdx[:], k.BlockDim[:], k.GridDim[:])
}

type printer struct {
	strings.Builder
	depth   int
	targets map[*Label]bool // those that a Break names
	names   map[any]string  // of variables and labels
	counts  map[string]int  // how many have asked for each name
}

func newPrinter(list []Stmt) *printer {
	p := &printer{targets: map[*Label]bool{}, names: map[any]string{}, counts: map[string]int{}}
	for s := range All(list...) {
		if b, ok := s.(*Break); ok {
			p.targets[b.Label] = true
		}
	}
	return p
}

// name tells apart the variables and labels that share a name: x, x_2, x_3.
func (p *printer) name(of any, wanted string) string {
	for p.names[of] == "" {
		p.counts[wanted]++
		if n := p.counts[wanted]; n == 1 {
			p.names[of] = wanted
		} else {
			wanted = fmt.Sprint(wanted, "_", n)
		}
	}
	return p.names[of]
}

func (p *printer) line(format string, args ...any) {
	p.WriteString(strings.Repeat("\t", p.depth))
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *printer) inside(list []Stmt) {
	p.depth++
	p.list(list)
	p.depth--
}

func (p *printer) list(list []Stmt) {
	for _, s := range list {
		p.stmt(s)
	}
}

func (p *printer) stmt(s Stmt) {
	if len(Lists(s)) == 0 {
		p.line("%s", p.simple(s))
		return
	}
	p.line("%s", p.header(s))
	for i, l := range Lists(s) {
		if i > 0 && len(*l) > 0 {
			p.line("} else {")
		}
		p.inside(*l)
	}
	p.line("}")
}

// header spells the first line of a statement that has lists.
func (p *printer) header(s Stmt) string {
	label := ""
	if l := LabelOf(s); p.targets[l] {
		label = p.name(l, l.Name) + ": "
	}
	switch s := s.(type) {
	case *If:
		return "if " + p.expr(s.Cond) + " {"
	case *Loop:
		text := label + "for " + p.expr(s.Cond) + " {"
		switch {
		case s.Poll && s.Sweeps:
			return text + " // polls as it starts"
		case s.Poll:
			return text + " // polls"
		}
		return text
	case *Threads:
		text := "for range " + p.call("threadLoop", s.Lo[0], s.Hi[0], s.Lo[1], s.Hi[1], s.Lo[2], s.Hi[2], s.Step) + " {"
		switch {
		case s.Cold:
			return text + " // cold"
		case s.Trial:
			return text + " // trial"
		case s.Lockstep:
			return text + " // lockstep"
		}
		return text
	case *Machine:
		return "for range machine() {"
	}
	return label + "{"
}

// simple spells a statement that has no lists.
func (p *printer) simple(s Stmt) string {
	results := ""
	if a, ok := s.(*Assign); ok {
		results = p.expr(a.Dst) + " = "
	} else if vars := Written(s); len(vars) > 0 {
		names := make([]string, len(vars))
		for i, v := range vars {
			names[i] = p.expr(v)
		}
		results = strings.Join(names, ", ") + " = "
	}
	element := func(mem *Var, index Expr) string { return p.expr(mem) + "[" + p.expr(index) + "]" }
	switch s := s.(type) {
	case *Assign:
		return results + p.expr(s.Src)
	case *Load:
		if s.Volatile {
			return results + "volatile(" + element(s.Mem, s.Index) + ")"
		}
		return results + element(s.Mem, s.Index)
	case *Store:
		return element(s.Mem, s.Index) + " = " + p.expr(s.Value)
	case *Update:
		return fmt.Sprintf("%satomic%s(%s, %s)", results, s.Op.Name(), element(s.Mem, s.Index), p.exprs([]Expr{s.Compare, s.Value}))
	case *Guard:
		if s.Fail != nil && s.Fail.Routine == Bail {
			return p.call("checkOrBail", s.Cond)
		}
		return p.call("check", s.Cond)
	case *Op:
		return results + p.call(s.String(), s.Args...)
	case *Wait:
		return results + p.call(s.String(), s.Mask, s.Value, s.Lane, s.Width)
	case *Break:
		return "break " + p.name(s.Label, s.Label.Name)
	case *Return:
		return "return"
	}
	panic(fmt.Sprintf("the printer does not know a %T", s))
}

// call spells a call, without the arguments that are nil.
func (p *printer) call(name string, args ...Expr) string { return name + "(" + p.exprs(args) + ")" }

func (p *printer) exprs(list []Expr) string {
	var parts []string
	for _, e := range list {
		if e != nil {
			parts = append(parts, p.expr(e))
		}
	}
	return strings.Join(parts, ", ")
}

// operand spells e, in parentheses unless it binds at least as tightly as asked.
func (p *printer) operand(e Expr, least int) string {
	precedence := token.HighestPrec
	switch e := e.(type) {
	case *Binary:
		precedence = e.Op.Precedence()
	case *Unary:
		precedence = token.UnaryPrec
	}
	if precedence < least {
		return "(" + p.expr(e) + ")"
	}
	return p.expr(e)
}

func (p *printer) expr(e Expr) string {
	switch e := e.(type) {
	case *Var:
		return p.name(e, cmp.Or(e.Name, "t"))
	case *Const:
		switch {
		case e.Value == nil:
			return typeName(e.T) + "{}"
		case types.Identical(e.T, Int) || types.Identical(e.T, Bool):
			return e.Value.String()
		}
		return typeName(e.T) + "(" + e.Value.String() + ")"
	case *Unary:
		return e.Op.String() + p.operand(e.X, token.HighestPrec)
	case *Binary:
		precedence := e.Op.Precedence()
		return p.operand(e.X, precedence) + " " + e.Op.String() + " " + p.operand(e.Y, precedence+1)
	case *Convert:
		return p.call(typeName(e.T), e.X)
	case *Within:
		return p.call("within", e.I, e.N)
	case *Call:
		return p.call(e.Func.String(), e.Args...)
	case *Field:
		return p.operand(e.X, token.HighestPrec) + "." + e.X.Type().Underlying().(*types.Struct).Field(e.N).Name()
	case *Index:
		if IsMem(e.X.Type()) {
			return p.call(p.operand(e.X, token.HighestPrec)+".at", e.I)
		}
		return p.operand(e.X, token.HighestPrec) + "[" + p.expr(e.I) + "]"
	case *Compose:
		return typeName(e.T) + "{" + p.exprs(e.Elems) + "}"
	}
	panic(fmt.Sprintf("the printer does not know a %T", e))
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
