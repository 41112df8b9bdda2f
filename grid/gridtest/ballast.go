package gridtest

import "sync/atomic"

// Each run of a small test leaves a megabyte of garbage beside a heap of almost nothing. So Go collects after every few runs,
// and scans the stacks of all the pooled threads each time, which is nearly half of a search. Bytes that are live and never
// touched make that rarer, and unlike a setting of the collector's they leave the rest of the test's process alone.

const (
	ballastBytes = 16 << 20
	// ballastAfter is the cost of runs from which that pays for itself.
	ballastAfter = second / 64
)

// A ballast is those bytes. Parallel runs share it.
type ballast struct {
	spent atomic.Int64
	bytes atomic.Pointer[[ballastBytes]byte]
}

// add takes in the cost of a run.
func (b *ballast) add(cost int) {
	if spent := b.spent.Add(int64(cost)); spent >= ballastAfter && spent-int64(cost) < ballastAfter {
		b.bytes.Store(new([ballastBytes]byte))
	}
}

func (b *ballast) drop() { b.bytes.Store(nil) }
