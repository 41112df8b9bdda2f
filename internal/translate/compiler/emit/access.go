package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// Memory that is Shared has one worker, to which even a volatile or an atomic access is a plain one.

func (w *writer) load(s *ir.Load) string {
	element := w.element(s.Mem, s.Index)
	if s.Volatile && !s.Mem.Shared {
		return w.assign(w.runtime("LoadVolatile")+"("+element+")", s.Dst)
	}
	return w.assign("*"+element, s.Dst)
}

func (w *writer) store(s *ir.Store) string {
	element, value := w.element(s.Mem, s.Index), w.untyped(s.Value, token.LowestPrec)
	if s.Volatile && !s.Mem.Shared {
		return w.runtime("StoreVolatile") + "(" + element + ", " + value + ")\n"
	}
	return "*" + element + " = " + value + "\n"
}

// operators has the atomics on integers that Go has an operator for.
var operators = map[op.ID]token.Token{op.Add: token.ADD, op.And: token.AND, op.Or: token.OR, op.Xor: token.XOR}

func (w *writer) update(s *ir.Update) string {
	element, value := w.element(s.Mem, s.Index), w.untyped(s.Value, token.LowestPrec)
	operands := []string{value}
	if s.Compare != nil {
		operands = []string{w.untyped(s.Compare, token.LowestPrec), value}
	}
	call := func(name string, args ...string) string {
		text := w.runtime(name) + "(" + strings.Join(append([]string{element}, args...), ", ") + ")"
		if s.Old == nil {
			return text + "\n"
		}
		return w.assign(text, s.Old)
	}

	switch t := s.Value.Type(); {
	case ir.IsHalf(t):
		return call("AddHalf", value, fmt.Sprint(s.Mem.Shared))
	case s.AddsFloats():
		return call("AddFloat", value, fmt.Sprint(s.Mem.Shared))
	case ir.Is(t, types.IsFloat):
		return call("AtomicFloat", append([]string{w.runtime("Of" + s.Op.Name())}, operands...)...)
	case s.Mem.Shared:
		return w.plainUpdate(s, "*"+element, operands)
	case s.Op == op.Load:
		return call("AtomicLoad")
	case operators[s.Op] != token.ILLEGAL:
		return call(s.Op.Name(), value)
	}
	return call("Atomic"+s.Op.Name(), operands...)
}

// plainUpdate spells an atomic on an integer that no other worker can see.
func (w *writer) plainUpdate(s *ir.Update, element string, operands []string) (text string) {
	if s.Old != nil {
		text = w.assign(element, s.Old)
	}
	switch {
	case s.Op == op.Load && s.Old == nil: // Go refuses a variable that nothing reads
		return "_ = " + element + "\n"
	case s.Op == op.Load:
		return text
	case s.Op == op.Store || s.Op == op.Exch:
		return text + element + " = " + operands[0] + "\n"
	case operators[s.Op] != token.ILLEGAL:
		return text + element + " " + operators[s.Op].String() + "= " + operands[0] + "\n"
	}
	next := w.runtime("After"+s.Op.Name()) + "(" + element + ", " + strings.Join(operands, ", ") + ")"
	return text + element + " = " + next + "\n"
}
