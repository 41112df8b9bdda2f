package vector

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// An entryWriter spells the Go that calls one function.
type entryWriter struct {
	*emitter
	g       ir.GoScope
	runtime string
	checks  []string
}

// entry returns the Go that checks what the function takes for granted, and calls it.
func (e *emitter) entry(name string, lo, hi [3]string, g ir.GoScope) string {
	w := &entryWriter{emitter: e, g: g, runtime: g.Import(ir.Runtime)}
	w.check("%s", e.target.Usable(g))
	w.checkBounds(lo, hi)
	w.checkGuesses(lo[0])

	var args []string
	for d := range e.kernel.Dims {
		args = append(args, lo[d], hi[d])
	}
	for _, p := range e.params[len(args):] {
		args = append(args, w.argument(p))
	}
	call := fmt.Sprintf("%s = %s(%s)\n", lo[0], name, strings.Join(args, ", "))
	if len(e.queues) > 0 {
		call += g.Handle(ir.TheBlock) + ".Flush()\n"
	}
	return fmt.Sprintf("if %s {\n%s}", strings.Join(w.checks, " && "), call)
}

func (w *entryWriter) check(format string, args ...any) {
	if c := fmt.Sprintf(format, args...); !slices.Contains(w.checks, c) {
		w.checks = append(w.checks, c)
	}
}

// checkBounds makes sure that no loop of the function is empty.
func (w *entryWriter) checkBounds(lo, hi [3]string) {
	w.check("%s-%s >= %d", hi[0], lo[0], w.fewest())
	if w.yields >= w.fewest() {
		w.check("%s-%s != %d", hi[0], lo[0], w.yields)
	}
	// No other code can finish a warp that it has begun, nor a row before the next row's additions.
	if w.lockstep || w.addsByRows() {
		w.check("(%s-%s)%%%d == 0", hi[0], lo[0], w.widest)
	}
	for d := 1; d < w.kernel.Dims; d++ {
		w.check("%s < %s", lo[d], hi[d])
	}
	if w.rows > 1 {
		w.check("(%s-%s)%%%d == 0", hi[1], lo[1], w.rows)
	}
}

// checkGuesses tests what the analyses and the target took to be true.
func (w *entryWriter) checkGuesses(firstColumn string) {
	for _, need := range slices.Sorted(maps.Keys(w.needs)) {
		w.check("%s.%s", w.runtime, need)
	}
	for i, in := range w.inputs {
		if i < maxGuesses && w.guessed&(1<<i) != 0 {
			guess := w.ranges[in.v]
			w.check("%s.Between(%s, %d, %d)", w.runtime, w.g.Expr(in.value), guess.Lo, guess.Hi)
		}
	}
	if w.startsAligned {
		w.check("%s%%%d == 0", firstColumn, w.widest)
	}
	for _, x := range w.aligned {
		w.check("%s.Aligned(%s, %d)", w.runtime, w.g.Expr(x), w.widest)
	}
	if w.repeatsStores {
		w.check("%s.StoresMayRepeat()", w.g.Handle(ir.TheBlock))
	}
	for _, pair := range w.apart {
		w.check("%s.Apart(%s, %s)", w.runtime, w.g.Expr(pair[0]), w.g.Expr(pair[1]))
	}
}

// argument spells a parameter's value as one word.
func (w *entryWriter) argument(p param) string {
	if p.queue != nil {
		return w.queue(p.queue)
	}
	if p.value == nil {
		return w.g.Handle(ir.TheBlock)
	}
	value := w.g.Expr(p.value)
	switch t := p.value.Type(); {
	case ir.IsMem(t):
		if longest, ok := w.longest[p.value.(*ir.Var)]; ok {
			w.check("len(%s) <= %d", value, longest)
		}
		return fmt.Sprintf("%s.Start(%s)", w.runtime, value)
	case isInteger(t):
		return fmt.Sprintf("int64(%s)", value)
	case isBool(t):
		return fmt.Sprintf("%s.Mask(%s)", w.runtime, value)
	case isFloat(t):
		return fmt.Sprintf("%s.Bits%d(%s)", w.runtime, 8*sizeOf(t), value)
	}
	return fmt.Sprintf("%s.Start(%s[:])", w.runtime, value) // a table
}
