package genv1

import (
	"sync"
	"unsafe"
)

// Receiver returns the receiver that a method value holds. The method's own receiver must be of type R.
func Receiver[R, T any](op func(a, b T) T) R {
	// In Go's calling convention, a function value points to the address of its code, and what it holds follows that.
	type methodValue struct {
		_        uintptr // its code
		receiver R
	}
	return (*(**methodValue)(unsafe.Pointer(&op))).receiver
}

type specimen [3]int16

func (specimen) second(_, b int16) int16 { return b }

// readsReceivers reports whether [Receiver] suits this build. The language does not promise that.
var readsReceivers = sync.OnceValue(func() bool {
	s := specimen{1, 2, 3}
	return Receiver[specimen](s.second) == s
})
