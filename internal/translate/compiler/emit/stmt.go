package emit

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A jump is the Go statement that a Break to some label becomes.
type jump struct {
	keyword string // break, continue or goto
	loop    int    // how many Go loops lie around its target, that one included
	label   *string
}

// block spells a list of statements. If it is the whole body of a loop, next is that loop's label.
func (w *writer) block(list []ir.Stmt, next *string) string {
	visible := len(w.visible)
	var b strings.Builder
	for i, s := range list {
		b.WriteString(w.mark(s))
		fresh := w.declared[s]
		if slices.ContainsFunc(ir.Written(s), func(v *ir.Var) bool { return w.read[v] && !slices.Contains(fresh, v) }) || len(ir.Lists(s)) > 0 || isPartial(s) {
			for _, v := range fresh {
				fmt.Fprintf(&b, "var %s %s\n", w.declare(v), w.Type(v.T))
			}
			fresh = nil
		}
		for _, v := range fresh {
			if !slices.Contains(ir.Written(s), v) || readsVar(s, v) {
				fmt.Fprintf(&b, "var %s %s\n", w.declare(v), w.Type(v.T))
			}
		}
		if block, ok := s.(*ir.Block); ok && next != nil && i == len(list)-1 {
			w.jumps[block.Label] = jump{"continue", w.loops, next}
			b.WriteString(w.block(block.Body, next))
		} else {
			b.WriteString(w.Stmt(s))
		}
	}
	w.visible = w.visible[:visible]
	return b.String()
}

func isPartial(s ir.Stmt) bool {
	a, ok := s.(*ir.Assign)
	return ok && a.Dst != ir.Root(a.Dst)
}

func readsVar(s ir.Stmt, v *ir.Var) (found bool) {
	ir.ReadVars(s, func(o *ir.Var) { found = found || o == v })
	return found
}

// assign spells the assignment of a value to variables, and declares those that are new.
func (w *writer) assign(value string, vars ...*ir.Var) string {
	op, names := " = ", make([]string, len(vars))
	for i, v := range vars {
		switch {
		case !w.read[v]:
			names[i] = "_"
		case w.names[v] == "":
			op, names[i] = " := ", w.declare(v)
		default:
			names[i] = w.names[v]
		}
	}
	return strings.Join(names, ", ") + op + value + "\n"
}

// Stmt spells one statement.
func (w *writer) Stmt(s ir.Stmt) string {
	switch s := s.(type) {
	case *ir.Assign:
		return w.assignment(s)
	case *ir.Load:
		return w.load(s)
	case *ir.Store:
		return w.store(s)
	case *ir.Update:
		return w.update(s)
	case *ir.Guard:
		return w.guard(s)
	case *ir.Op:
		before, code := w.op(s)
		if len(s.Dsts) == 0 {
			return before + code + "\n"
		}
		return before + w.assign(code, s.Dsts...)
	case *ir.If:
		return w.branch(s)
	case *ir.Loop:
		return w.loop(s)
	case *ir.Block:
		label := new("")
		w.jumps[s.Label] = jump{"goto", -1, label}
		text := "{\n" + w.block(s.Body, nil) + "}\n"
		return text + labelled(*label, ";\n")
	case *ir.Break:
		j := w.jumps[s.Label]
		if j.loop == w.loops {
			return j.keyword + "\n"
		}
		if *j.label == "" {
			*j.label = unique(s.Label.Name+map[string]string{"goto": "End"}[j.keyword], func(name string) bool { return w.labels[name] })
			w.labels[*j.label] = true
		}
		return j.keyword + " " + *j.label + "\n"
	case *ir.Return:
		return "return\n"
	case *ir.Threads:
		return w.threads(s)
	case *ir.Machine:
		return w.machine(s)
	}
	panic("unknown statement")
}

func labelled(label, text string) string {
	if label == "" {
		return strings.TrimPrefix(text, ";\n")
	}
	return label + ":\n" + text
}

func (w *writer) assignment(s *ir.Assign) string {
	v, whole := s.Dst.(*ir.Var)
	if whole && (w.names[v] == "" || !w.read[v]) {
		return w.assign(w.Expr(s.Src), v)
	}
	dst := w.place(s.Dst, token.LowestPrec)
	if b, ok := s.Src.(*ir.Binary); ok && ir.Equal(b.X, s.Dst) && hasAssignForm(b) {
		if n, _ := ir.IntValue(b.Y); n == 1 && b.Op == token.ADD {
			return dst + "++\n"
		}
		return dst + " " + b.Op.String() + "= " + w.untyped(b.Y, token.LowestPrec) + "\n"
	}
	return dst + " = " + w.untyped(s.Src, token.LowestPrec) + "\n"
}

// hasAssignForm reports whether x = x op y can be spelled x op= y.
func hasAssignForm(b *ir.Binary) bool {
	return b.Op.Precedence() > token.EQL.Precedence() && !isWide(b.Y, b.Type()) && !needsRounding(b)
}

func (w *writer) guard(s *ir.Guard) string {
	before, code := w.op(s.Fail)
	fail := before + code + "\n"
	if s.Fail.Routine == ir.Bail {
		fail += w.Stmt(&ir.Break{Label: bailed})
	} else if !strings.HasPrefix(code, "panic(") { // Go then knows that the check does not rejoin the fast path
		fail += "panic(" + w.runtime("Unreachable") + ")\n"
	}
	if ir.IsTrue(ir.Not(s.Cond)) {
		return fail
	}
	return "if " + w.Expr(ir.Not(s.Cond)) + " {\n" + fail + "}\n"
}

// bailed stands for the end of the thread loop that is being spelled.
var bailed = &ir.Label{Name: "threads"}

// maxLine is the length past which a condition has a line for each of its terms.
const maxLine = 100

func (w *writer) branch(s *ir.If) string {
	cond := w.Expr(s.Cond)
	if len(cond) > maxLine {
		var terms []string
		for _, term := range ir.Conjuncts(s.Cond) {
			terms = append(terms, w.operand(term, token.LAND.Precedence()))
		}
		cond = strings.Join(terms, " &&\n")
	}
	text := "if " + cond + " {\n" + w.block(s.Then, nil) + "}"
	if len(s.Else) == 0 {
		return text + "\n"
	}
	if next, ok := s.Else[0].(*ir.If); ok && len(s.Else) == 1 && len(w.declared[next]) == 0 {
		return text + " else " + w.branch(next)
	}
	return text + " else {\n" + w.block(s.Else, nil) + "}\n"
}

func (w *writer) loop(s *ir.Loop) string {
	label, header, before, poll := new(""), "for {\n", "", ""
	if !ir.IsTrue(s.Cond) {
		header = "for " + w.Expr(s.Cond) + " {\n"
	}
	if s.Poll {
		poll = fmt.Sprintf("if %[1]s.Stopped() {\npanic(%[1]s.Stop(%[2]d, %[3]s))\n}\n", w.BlockName, w.site(s.Site, s.From), w.rank)
	}
	if s.Sweeps {
		before, poll = poll, ""
	}
	w.loops++
	w.jumps[s.Label] = jump{"break", w.loops, label}
	text := header + poll + w.block(s.Body, label) + "}\n"
	w.loops--
	return before + labelled(*label, text)
}

// perThread spells the body of a loop over threads. indices spells the definition of each index that the loop itself does not set.
func (w *writer) perThread(body []ir.Stmt, label *string, indices ...[2]string) string {
	rank := w.rank
	w.rank = w.names[w.k.Rank]
	w.loops++
	text := w.block(body, label)
	w.loops--
	w.rank = rank
	return define(indices, text)
}

// offer asks the back end for a loop's vector code. If there is some, it returns the start of a block that runs that,
// and the variables that then hold the bounds of what is left.
func (w *writer) offer(s *ir.Threads) (text string, lo, hi [3]string) {
	for d := range w.k.Dims {
		lo[d], hi[d] = w.Expr(s.Lo[d]), w.Expr(s.Hi[d])
	}
	if w.backend == nil || s.Cold && !s.AtEdges || s.Step != nil || w.offering {
		return "", lo, hi
	}
	var from, to [3]string
	for d := range w.k.Dims {
		from[d], to[d] = w.declare(&ir.Var{Name: "from" + axes[d]}), w.declare(&ir.Var{Name: "to" + axes[d]})
		text += fmt.Sprintf("%s, %s := %s, %s\n", from[d], to[d], lo[d], hi[d])
	}
	w.offering = true
	code, why := w.backend.Threads(w.k, s, from, to, w)
	w.offering, w.Verdicts = false, append(w.Verdicts, Verdict{why, s, code != ""})
	if code == "" {
		return "", lo, hi
	}
	return "{\n" + text + strings.TrimSpace(code) + "\n", from, to
}

// lockstep spells a loop that has no scalar form.
func (w *writer) lockstep(s *ir.Threads) string {
	visible := len(w.visible)
	text, lo, hi := w.offer(s)
	w.visible = w.visible[:visible]
	giveUp := fmt.Sprintf("%[1]s.Bail(%[1]s.First())\n", w.BlockName)
	if text == "" {
		text = giveUp
	} else {
		text += fmt.Sprintf("if %s < %s {\n%s}\n}\n", lo[0], hi[0], giveUp)
	}

	// Go refuses a variable that nothing reads.
	used := namesIn("func _() {\n" + text + "}")
	for t := range ir.All(s) {
		ir.Mentions(t, func(v *ir.Var) {
			if name := w.names[v]; w.onlyInLockstep[v] && name != "" && !used[name] {
				text += "_ = " + name + "\n"
				used[name] = true
			}
		})
	}
	return text
}

func (w *writer) threads(s *ir.Threads) string {
	if s.Lockstep {
		return w.lockstep(s)
	}
	k, visible := w.k, len(w.visible)
	text, lo, hi := w.offer(s)
	end := ""
	if text != "" {
		end = "}\n"
	}
	if s.Cold {
		text += "// The same with every check, for what the fast code does not cover.\n"
	}
	label, name := new(""), func(v *ir.Var) string { return w.names[v] }
	var indices [][2]string
	if k.Dims > 1 {
		row := name(k.Thread[1])
		if k.Dims > 2 {
			row = fmt.Sprintf("(%s*%s + %s)", name(k.Thread[2]), name(k.BlockDim[1]), row)
		}
		indices = append(indices, [2]string{name(k.Rank), fmt.Sprintf("%s*%s + %s", row, name(k.BlockDim[0]), name(k.Thread[0]))})
	}
	w.jumps[bailed] = jump{"break", w.loops + 1, label}
	loops, step := w.perThread(s.Body, label, indices...), "++"
	if s.Step != nil {
		step = " += " + w.Expr(s.Step)
	}
	for d := range k.Dims {
		loops = fmt.Sprintf("for %[1]s := %[2]s; %[1]s < %[3]s; %[1]s%[4]s {\n%[5]s}\n", name(k.Thread[d]), lo[d], hi[d], step, loops)
		if d == 0 {
			loops = labelled(*label, loops)
		}
	}
	if end != "" && k.Dims > 1 { // vector code mostly leaves no column, and going through the empty rows takes time
		loops = fmt.Sprintf("if %s < %s {\n%s}\n", lo[0], hi[0], loops)
	}
	w.visible = w.visible[:visible]
	return text + loops + end
}

var axes = [3]string{"X", "Y", "Z"}

func (w *writer) machine(s *ir.Machine) string {
	k, name := w.k, func(v *ir.Var) string { return w.names[v] }
	rank := name(k.Rank)
	indices := [][2]string{{rank, w.BlockName + ".Rank()"}}
	if k.Dims > 1 {
		x, y := name(k.BlockDim[0]), name(k.BlockDim[1])
		indices = append(indices,
			[2]string{name(k.Thread[0]), rank + " % " + x},
			[2]string{name(k.Thread[1]), rank + " / " + x + " % " + y},
			[2]string{name(k.Thread[2]), rank + " / " + x + " / " + y})
	}
	label := new("")
	body := w.perThread(s.Body, label, indices...)
	return "// Each pass runs one thread from where it waited to its next wait.\n" +
		labelled(*label, fmt.Sprintf("for %[1]s.Start(); %[1]s.Next(); {\n%[2]s}\n", w.BlockName, body))
}
