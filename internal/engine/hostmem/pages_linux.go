package hostmem

import "golang.org/x/sys/unix"

// leastHuge is the shortest buffer that is sure to hold a whole page of 2 MiB.
const leastHuge = 4 << 20

// preferHugePages saves a large buffer most of its misses in the TLB. Many systems give such pages only on request.
// The advice changes no byte, so it does not matter if the system refuses it.
func preferHugePages(b []byte) {
	if len(b) < leastHuge {
		return
	}
	if unix.Madvise(b, unix.MADV_HUGEPAGE) == nil {
		_ = unix.Madvise(b, unix.MADV_COLLAPSE) // for memory that Go has used before, which has its pages already
	}
}
