package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/front"
)

// call spells a pure function.
func (w *writer) call(e *ir.Call) string {
	f, name := e.Func, e.Func.Name()
	switch {
	case f.Device() != op.None:
		return w.operand(e.Args[0], token.HighestPrec) + "." + f.Device().Name() + "()"
	case f == ir.Window:
		return w.runtime(name) + "[" + w.Type(front.BufferElem(e.T)) + "](" + w.list(e.Args) + ")"
	case f == ir.SizeOf: // its operand only has the type
		return w.runtime(name) + "[" + w.Type(e.Args[0].Type()) + "]()"
	case f == ir.Cast:
		return w.runtime(name) + "[" + w.Type(ir.Elem(e.T)) + "](" + w.list(e.Args) + ")"
	case f.Package() == ir.Bits:
		if t := e.Args[0].Type(); !types.Identical(t, types.Typ[types.Uint]) {
			name += fmt.Sprint(8 * ir.Sizes.Sizeof(t))
		}
		return w.Import(ir.Bits) + "." + name + "(" + w.list(e.Args) + ")"
	case f.Package() != "":
		return w.Import(f.Package()) + "." + name + "(" + w.list(e.Args) + ")"
	case f.IsMinMax() && w.declares(name): // the package has its own
		return w.runtime(strings.ToUpper(name[:1])+name[1:]) + "(" + w.list(e.Args) + ")"
	case f.IsMinMax() && isConst(e.Args[0]) && isConst(e.Args[1]):
		return name + "(" + w.hidden(e.Args[0], token.LowestPrec) + ", " + w.Expr(e.Args[1]) + ")"
	}
	return name + "(" + w.list(e.Args) + ")"
}

// A form is a way of calling a routine.
type form int

const (
	plain      form = iota + 1 // genv1.F(args)
	takesBlock                 // genv1.F(b, args)
	onBlock                    // b.F(args)
	panics                     // panic(genv1.F(t, args))
)

const noKind = -1

// routines says how each of the runtime's routines is spelled.
var routines = [ir.Routines]struct {
	name string
	form form
	kind int // where among the operands the runtime's constant for the Op's Device goes
}{
	ir.Plain:              {"Plain", takesBlock, noKind},
	ir.Writable:           {"Writable", takesBlock, noKind},
	ir.SharedElems:        {"Elems", plain, noKind},
	ir.UnknownElems:       {"Elems", plain, noKind},
	ir.ArgumentPos:        {"ArgumentPos", plain, noKind},
	ir.PerThread:          {"PerThread", takesBlock, noKind},
	ir.Interleaved:        {"Interleaved", takesBlock, noKind},
	ir.Combine:            {"Combine", takesBlock, noKind},
	ir.Watch:              {"Watch", takesBlock, noKind},
	ir.New:                {"New", plain, noKind},
	ir.Require:            {"Require", onBlock, noKind},
	ir.RequirePlain:       {"RequirePlain", plain, noKind},
	ir.AdmitVolatile:      {"AdmitVolatile", takesBlock, noKind},
	ir.Decline:            {"Decline", onBlock, noKind},
	ir.RequireDims:        {"RequireDims", onBlock, noKind},
	ir.RequireCooperative: {"RequireCooperative", onBlock, noKind},
	ir.RequireValue:       {"RequireValue", takesBlock, noKind},
	ir.RequireLayout:      {"RequireLayout", plain, noKind},
	ir.Bias:               {"Bias", plain, noKind},
	ir.BadLoad:            {"BadLoad", panics, noKind},
	ir.BadStore:           {"BadStore", panics, noKind},
	ir.BadIndex:           {"Index", plain, noKind},
	ir.BadSlice:           {"Slice", plain, noKind},
	ir.RangeEnded:         {"RangeEnded", plain, noKind},
	ir.SyncGrid:           {"SyncGrid", onBlock, noKind},
	ir.ClusterBarrier:     {"ClusterBarrier", onBlock, 0},
	ir.Count:              {"Count", onBlock, noKind},
	ir.Active:             {"Active", onBlock, noKind},
	ir.Exchange:           {"Exchange", takesBlock, 0},
	ir.Collect:            {"Collect", takesBlock, 0},
	ir.Match:              {"Match", takesBlock, 0},
	ir.Tensor:             {"Tensor", takesBlock, 0},
	ir.Exited:             {"Exited", onBlock, noKind},
	ir.Live:               {"Live", onBlock, noKind},
	ir.NextWarp:           {"NextWarp", onBlock, noKind},
	ir.Spin:               {"Spin", onBlock, noKind},
	ir.Bail:               {"Bail", onBlock, noKind},
	ir.Bailed:             {"Bailed", onBlock, noKind},
	ir.Stall:              {"Stall", onBlock, noKind},
	ir.Stalled:            {"Stalled", onBlock, noKind},
	ir.OfferedBlocks:      {"OfferedBlocks", onBlock, noKind},
	ir.RefuseBlocks:       {"RefuseBlocks", onBlock, noKind},
	ir.Resumed:            {"Resumed", onBlock, noKind},
	ir.Exit:               {"Exit", onBlock, noKind},
	ir.Leave:              {"Leave", onBlock, 0},
	ir.Park:               {"Wait", onBlock, 1},
	ir.ParkYield:          {"Wait", onBlock, 1},
	ir.ParkShuffle:        {"WaitShuffle", takesBlock, 1},
	ir.ParkMatch:          {"WaitMatch", takesBlock, 1},
	ir.ParkTensor:         {"WaitTensor", takesBlock, 1},
	ir.Result:             {"Result", onBlock, noKind},
	ir.Shuffled:           {"Shuffled", takesBlock, noKind},
}

// op spells an Op, and a statement before it if one is needed to tell the runtime where it is.
func (w *writer) op(o *ir.Op) (before, code string) {
	thread := w.threadName
	if o.Effect > ir.Computes && o.Site.IsValid() && w.rank != "" {
		at := fmt.Sprintf("%s.At(%d, %s)", w.BlockName, w.site(o.Site, o.From), w.rank)
		if routines[o.Routine].form == panics || o.Routine == ir.Library && takesThread(o.Device) {
			thread = at // which returns the thread
		} else {
			before = at + "\n"
		}
	}
	switch o.Routine {
	case ir.UserCode:
		return before, w.text(o)
	case ir.Library:
		return before, w.libraryCall(o, thread)
	}
	return before, w.routineCall(o, thread)
}

func (w *writer) routineCall(o *ir.Op, thread string) string {
	r, args := routines[o.Routine], w.each(o.Args)
	switch {
	case o.Routine == ir.ParkYield:
		args = slices.Insert(args, r.kind, w.runtime("Yield"))
	case r.kind != noKind:
		args = slices.Insert(args, r.kind, w.runtime(o.Device.Name()))
	}
	switch r.form {
	case plain:
		return w.apply(w.runtime(r.name), o, args)
	case takesBlock:
		return w.apply(w.runtime(r.name), o, slices.Insert(args, 0, w.BlockName))
	case onBlock:
		return w.apply(w.BlockName+"."+r.name, o, args)
	case panics:
		return "panic(" + w.apply(w.runtime(r.name), o, slices.Insert(args, 0, thread)) + ")"
	}
	panic("the routine " + o.Routine.String() + " has no spelling")
}

// takesThread reports whether an operation has the thread as its receiver or its first argument.
func takesThread(id op.ID) bool {
	switch id.Info().Class {
	case op.Shape, op.Property, op.Address:
		return false
	case op.Position, op.Access, op.Sample, op.Surface, op.Declaration, op.Mapping, op.Atomic, op.Fence, op.Barrier, op.CountingBarrier,
		op.Transfer, op.Phase, op.LaneSync, op.LaneQuery, op.Shuffle, op.Vote, op.Match, op.Reduction, op.Tensor, op.Timer, op.Hint, op.Diagnostic:
		return true
	}
	panic(op.Unhandled(id))
}

func (w *writer) libraryCall(o *ir.Op, thread string) string {
	id, args := o.Device, w.each(o.Args)
	if id == op.Field { // the operands past the buffer and the index are the selector's
		args = append(args[:2], w.text(o))
	}
	if id.Info().Class == op.Phase { // its first operand is the barrier's memory
		return w.apply(fmt.Sprintf("%s.BarrierAt(%s, %s, 0).%s", w.Import(id.Path()), thread, args[0], id.Name()), o, args[1:])
	}
	var owner string
	switch id.Receiver() {
	case "Thread":
		return w.apply(thread+"."+id.Name(), o, args)
	case "":
		owner = w.Import(id.Path())
	default:
		owner = w.operand(o.Args[0], token.HighestPrec)
		args = args[1:]
	}
	if takesThread(id) {
		args = slices.Insert(args, 0, thread)
	}
	return w.apply(owner+"."+id.Name(), o, args)
}

// apply spells a call, with o's type arguments.
func (w *writer) apply(function string, o *ir.Op, args []string) string {
	var typeArgs []string
	for _, t := range o.TypeArgs {
		typeArgs = append(typeArgs, w.Type(t))
	}
	if typeArgs != nil {
		function += "[" + strings.Join(typeArgs, ", ") + "]"
	}
	end := ")"
	if o.Spread {
		end = "...)"
	}
	return function + "(" + strings.Join(args, ", ") + end
}

// text spells the user's own code.
func (w *writer) text(o *ir.Op) string {
	var b strings.Builder
	for i, part := range o.Text {
		switch part := part.(type) {
		case string:
			b.WriteString(part)
		case ir.Arg:
			least := token.HighestPrec
			if n, ok := ir.IntValue(o.Args[part]); ok && n >= 0 || standsAlone(b.String(), o.Text[i+1:]) {
				least = token.LowestPrec
			}
			b.WriteString(w.operand(o.Args[part], least))
		case types.Object:
			b.WriteString(w.object(part))
		case types.Type:
			b.WriteString(w.Type(part))
		default:
			panic(fmt.Sprintf("a %T is in an Op's text", part))
		}
	}
	return b.String()
}

// standsAlone reports whether an operand needs no parentheses between some text and the parts after it.
func standsAlone(before string, after []any) bool {
	opens := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ", ") || strings.HasSuffix(before, " = ")
	return opens && (len(after) == 0 || after[0] == ")" || after[0] == ", ")
}
