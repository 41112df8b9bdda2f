//go:build !amd64 && !arm64

package event

import (
	"runtime"
	"slices"

	"github.com/simt/simt/internal/core"
)

// Root runs a kernel thread. Stacks that are captured within it end here. It must have only one caller.
//
//go:noinline
func (u *Unwinder) Root(run func(*core.Thread), t *core.Thread) {
	if u.root == 0 {
		runtime.Callers(2, u.pcs[:1])
		u.root = u.pcs[0]
	}
	run(t)
}

// Capture returns the stack of its caller's caller.
func (u *Unwinder) Capture() *Stack {
	pcs := u.pcs[:runtime.Callers(3, u.pcs[:])]
	if i := slices.Index(pcs, u.root); i >= 0 {
		pcs = pcs[:i]
	}
	var hash uintptr
	for _, pc := range pcs {
		hash = mix(hash, pc)
	}
	return u.lookUp(hash, pcs)
}

// Locals returns 0: without frame pointers, a thread's variables are out of sight.
func (u *Unwinder) Locals(*Stack) uint64 { return 0 }
