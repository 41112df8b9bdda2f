package coroutine

// record returns the address of the running goroutine's record.
func record() uintptr

// captured returns the first two words that a function has captured.
func captured(s Swap) (first, second uintptr)

//go:noescape
func warm(c, soon, later *Coroutine)
