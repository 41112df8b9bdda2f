package regalloc

import "slices"

// removeDead drops the instructions that no effect depends on.
func (f *Func) removeDead() {
	needed := make([]bool, len(f.regs))
	wanted := func(i Instr) bool { return i.hasEffect() || needed[i.Out] }
	for grew := true; grew; { // a loop may need what comes later in the code
		grew = false
		for _, i := range slices.Backward(f.code) {
			if wanted(i) {
				i.inputs(func(r Reg) {
					grew = grew || !needed[r]
					needed[r] = true
				})
			}
		}
	}
	f.code = slices.DeleteFunc(f.code, func(i Instr) bool { return !wanted(i) })
}

// foldLoads moves each load into its only user, if nothing between them can change its meaning.
func (f *Func) foldLoads() {
	uses := make([]int, len(f.regs))
	for _, i := range f.code {
		i.inputs(func(r Reg) { uses[r]++ })
	}
	folded := make([]bool, len(f.regs))
	pending := map[Reg]Operand{}
	for n := range f.code {
		i := &f.code[n]
		i.inputs(func(r Reg) {
			if from, ok := pending[r]; ok && i.fold(r, from) {
				folded[r] = true
			}
		})
		switch {
		case i.Kind == Load && uses[i.Out] == 1:
			pending[i.Out] = i.In[0]
		case i.Form.Spreads != 0 && uses[i.Out] == 1:
			from := i.In[0].(Mem)
			from.Spread = i.Form.Spreads
			pending[i.Out] = from
		case i.hasEffect():
			clear(pending)
		case i.Kind == Move && f.Class(i.Out) == General: // it may change an address
			clear(pending)
		}
	}
	f.code = slices.DeleteFunc(f.code, func(i Instr) bool { return folded[i.Out] })
}

// removeIdle drops from allocated code what does nothing: a move of a register
// to itself, a jump to the next instruction, and a label that nothing goes to.
func (f *Func) removeIdle() {
	var code []Instr
	isTarget := map[Label]bool{}
	for n, i := range f.code {
		switch {
		case i.Kind == undefine:
		case i.Kind == Move && f.regs[i.Out].color == f.regs[i.In[0].(Reg)].color:
		case i.Kind == Jump && f.fallsTo(n+1, i.Label):
		default:
			code = append(code, i)
			isTarget[i.Label] = isTarget[i.Label] || i.Kind != Mark
		}
	}
	f.code = slices.DeleteFunc(code, func(i Instr) bool { return i.Kind == Mark && !isTarget[i.Label] })
}

// fallsTo reports whether only labels lie between the nth instruction and l.
func (f *Func) fallsTo(n int, l Label) bool {
	for ; n < len(f.code) && f.code[n].Kind == Mark; n++ {
		if f.code[n].Label == l {
			return true
		}
	}
	return false
}
