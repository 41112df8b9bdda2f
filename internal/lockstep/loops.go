package lockstep

import (
	"fmt"
	"slices"
)

// Loops names the loops around a call, outermost first. A name stands for one loop
// under one chain of callers. each reports that every iteration of the innermost makes the call.
func (p *Path) Loops() (names []string, each bool) {
	var name []byte
	var inner *node
	for i := range p.nodes {
		n := &p.nodes[i]
		name = fmt.Appendf(name, "%d.%d/", n.pos, n.pc)
		switch {
		case n.kind == loop:
			names, inner, each = append(names, string(name)), n, true
		case n.kind == branch, inner != nil && n.skipsBefore > inner.skipsBefore:
			each = false
		}
		if n.kind == statement && inner != nil {
			inner = &node{} // the next node is in a called function, which counts its skips from 0
		}
	}
	return names, each
}

// Retries reports whether the innermost loop around the call is one that counts towards no limit.
func (p *Path) Retries() bool {
	for _, n := range slices.Backward(p.nodes) {
		if n.kind == loop {
			return !n.counted
		}
	}
	return false
}
