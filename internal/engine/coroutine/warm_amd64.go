package coroutine

// record returns the address of the running goroutine's record.
func record() uintptr

// captured returns the first two words that a function has captured. Those of iter.Pull begin with pointers to their
// state and to the runtime's. If that changes, or the layout of the record does, switches are only slower.
func captured(s Swap) (first, second uintptr)

//go:noescape
func warm(c, soon, later *Coroutine)
