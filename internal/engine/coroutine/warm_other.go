//go:build !amd64

package coroutine

func record() uintptr { return 0 }

func captured(Swap) (first, second uintptr) { return 0, 0 }

func warm(_, _, _ *Coroutine) {}
