package check

import "iter"

// What is kept here is stamped, so neither a barrier nor a new thread has to clear it.

// recentLoads holds a thread's last few plain loads.
// Every plain load adds one, so it is a ring, and nothing is computed until it is read.
type recentLoads struct {
	ring        [ringLoads]recentLoad
	count       uint32
	lastAddress uint32
}

type recentLoad struct {
	stamp          // with no stack, once the load no longer matters
	address uint32 // the low bits are enough to tell four loads apart
	value   uint32 // see fold
}

const ringLoads = 4

// fold tells the values of a place apart, by their first 8 bytes.
func fold(word uint64) uint32 { return uint32(word) + uint32(word>>32)*0x9e3779b1 }

func (ls *recentLoads) add(now stamp, address, value uint32) {
	ls.ring[ls.count%ringLoads] = recentLoad{now, address, value}
	ls.count, ls.lastAddress = ls.count+1, address
}

// repeats reports whether t's last access, since its barrier, was at the stack of this one.
func (t *thread) repeats(now stamp) bool {
	return t.last.stackSlot() == now.stackSlot() && t.last > t.block.since
}

// loadsOf yields t's recent loads of an address since its last barrier.
func (t *thread) loadsOf(address uint64) iter.Seq[*recentLoad] {
	return func(yield func(*recentLoad) bool) {
		for n := range uint32(ringLoads) {
			l := &t.loaded.ring[(t.loaded.count+n)%ringLoads]
			if l.address == uint32(address) && l.stamp > t.block.since && l.stackSlot() != 0 && !yield(l) {
				return
			}
		}
	}
}

func (t *thread) forgetLoadsOf(address uint64) {
	for l := range t.loadsOf(address) {
		l.stamp &^= 1<<stackBits - 1
	}
}

// feeds reports whether a store at an offset replaces the only element of its buffer that t has loaded since its last store, as x[i]++ does.
func (t *thread) feeds(s *shadow, store int) (feeds bool) {
	for back := uint32(1); back <= ringLoads; back++ {
		l := &t.loaded.ring[(t.loaded.count-back)%ringLoads]
		if l.stamp <= t.stored.latest {
			break
		}
		offset := uint64(l.address - uint32(s.address))
		if offset == uint64(store) {
			feeds = true
		} else if offset < uint64(s.size) {
			return false
		}
	}
	return feeds
}

// recentStores holds the last few runs of adjoining bytes that a thread has stored to plainly since its last barrier, by the low bits of their addresses.
type recentStores struct {
	latest stamp // of the last store; before the first, when the block began
	last   uint8
	runs   [4]storedRun
}

type storedRun struct{ start, size uint32 }

// add is given the stamp of the last barrier.
func (ss *recentStores) add(now, since stamp, address uint64, size int) {
	if ss.latest <= since {
		ss.runs = [4]storedRun{}
	}
	ss.latest = now
	if run := &ss.runs[ss.last%4]; run.start+run.size == uint32(address) {
		run.size += uint32(size)
		return
	}
	ss.last++
	ss.runs[ss.last%4] = storedRun{uint32(address), uint32(size)}
}

// hasStored reports whether an address is among t's recent stores.
func (t *thread) hasStored(address uint64) bool {
	for _, run := range t.stored.runs {
		if uint32(address)-run.start < run.size {
			return t.stored.latest > t.block.since
		}
	}
	return false
}
