package vector

import (
	"fmt"
	"go/types"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

const arrayWithoutAddress = "threads index an array that is computed where it is used; " +
	"to avoid that, make it a field of the kernel"

const chosenBuffer = "the buffer that a variable stands for differs between threads, or changes in the loop; " +
	"to avoid that, access each buffer in a branch of its own, or use one buffer and choose an Offset"

// whyNoLanesFor explains a value whose type does not fit in vectors.
func whyNoLanesFor(t types.Type) string {
	if ir.IsMem(t) || types.Identical(t, ir.BufferHandle) {
		return chosenBuffer
	}
	return fmt.Sprintf("each thread has its own %s, and vectors hold only integers, floats and bools; "+
		"to avoid that, use those, or structs and arrays of them", types.TypeString(t, (*types.Package).Name))
}

// declineAsSerial refuses a loop that would gain nothing, and blames the statement that does most for each lane.
func (l *loop) declineAsSerial() {
	var worst ir.Stmt
	most := 0
	for s := range ir.All(l.body...) {
		if l.serialWork(s) == 0 {
			continue
		}
		work := weigh(l.body, func(other ir.Stmt) int {
			if other != s {
				return 0
			}
			return l.serialWork(s)
		})
		if work > most {
			worst, most = s, work
		}
	}
	if l.serialWork(worst) > l.accessWork(worst) {
		declineAt(worst, "most of its work is in package math, which takes one thread at a time; to avoid that, use package devmath")
	}
	declineAt(worst, "most of its work is scattered accesses such as this, which take one thread at a time; "+
		"to avoid that, give neighbouring threads neighbouring elements")
}

// whyNoVectorForm tells a kernel's author why a call keeps its loop scalar, and what helps.
func whyNoVectorForm(call *ir.Op) string {
	const (
		isolate = "to keep the other work in vector code, put a barrier between that and this call"
		combine = "to make it rare, combine within the warp or the block first, and let one thread make the call"
	)
	switch call.Routine {
	case ir.Stall:
		return "this loop may wait for another thread; " + isolate
	case ir.New:
		return "each thread allocates a local whose address escapes; to avoid that, pass it only to functions that gen inlines"
	case ir.UserCode:
		return "threads run Go that gen leaves as it is: a call that it does not inline, or an access to Go memory; " +
			"to avoid that, keep data in buffers and in arrays, and call small declared functions directly"
	case ir.UnknownElems:
		return "threads take a buffer from memory or from a call; to avoid that, make it a field of the kernel"
	case ir.Library:
	default:
		return fmt.Sprintf("threads call %v", call)
	}
	switch call.Device.Info().Class {
	case op.Access:
		return "this buffer comes from memory or from a call; to avoid that, make it a field of the kernel"
	case op.Atomic:
		return fmt.Sprintf("threads call %v with an order, or on a type or a buffer that needs the library; %s", call.Device, combine)
	case op.Fence:
		return fmt.Sprintf("threads call %v with an order that is not a constant; %s", call.Device, isolate)
	}
	return fmt.Sprintf("threads call %v, which has no vector form", call.Device)
}
