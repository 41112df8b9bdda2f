package check

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// knows says whether r is ordered before t's next operation, leaving observation aside.
func (c *Checker) knows(t *thread, r record, limit effort) answer {
	who, time, b := r.who(), r.time(), t.block
	if b.has(who) {
		switch {
		case who == t.id, time <= b.time && !b.leftBehind(r):
			return yes
		case time <= t.warpTime && (who-b.first)/core.WarpSize == (t.id-b.first)/core.WarpSize:
			return yes
		}
	}
	w := b.crew
	if !w.has(who) {
		w = c.crewOf(who)
	} else if t.clock == w.start && t.sync == nil {
		return no
	}
	return c.knowsByClock(t, w, who, time, limit)
}

// isAfterMeeting is [Checker.knows] for another thread of t's launch, at a distance, if t's block is not intricate.
func (t *thread) isAfterMeeting(r record, d distance) bool {
	return d <= sameBlock && r.stamp <= t.block.since || d == sameWarp && r.time() <= t.warpTime
}

// knowsByClock says whether t's clocks know what a thread of w did at a time.
func (k *clocks) knowsByClock(t *thread, w *crew, who id, time event.Seq, limit effort) answer {
	first := w.blockOf(who)
	keys := append(make([]key, 0, 4), threadKey(who), blockKey(first), warpKey(warpOf(who, first)))
	if w.key != 0 {
		keys = append(keys, w.key)
	}
	// What the launch began with lies under all that the thread has learned since, where a search would come last.
	if mine := t.block.crew; w != mine && t.clock.sum != nil && k.reaches(mine.start, time, glance, keys...) == yes {
		return yes
	}
	return k.threadReaches(t, time, limit, keys...)
}

// threadReaches is reaches for all the clocks that make up t's knowledge.
func (k *clocks) threadReaches(t *thread, time event.Seq, limit effort, keys ...key) (found answer) {
	for i := op.Scopes - 1; i >= 0 && t.sync != nil; i-- {
		if found = max(found, k.reaches(t.sync.acquired.clocks[i], time, limit, keys...)); found == yes {
			return yes
		}
	}
	return max(found, k.reaches(t.clock, time, limit, keys...))
}

// leftBehind reports whether r is a write that its thread followed with no barrier, but returned.
func (b *block) leftBehind(r record) bool {
	t := &b.threads[r.who()-b.first]
	return b.left && t.returned && r.time() > max(t.met, t.warpTime) && r.writes()
}

// learn adds to what t knows.
func (k *clocks) learn(t *thread, news clock) {
	if !news.isEmpty() {
		t.clock = k.join(news, t.clock)
		t.block.stir()
	}
}

// observe notes that t has read what the strong writes up to a time left at an address.
func (k *clocks) observe(t *thread, address uint64, time event.Seq) {
	if key := observedKey(address); key != t.observedKey {
		k.keepObservation(t)
		t.observedKey = key
	}
	t.observedTime = max(t.observedTime, time)
	t.block.stir()
}

// observed says whether t has observed the strong write of a time to an address.
func (k *clocks) observed(t *thread, address uint64, time event.Seq, limit effort) answer {
	key := observedKey(address)
	if key == t.observedKey && t.observedTime >= time {
		return yes
	}
	return k.threadReaches(t, time, limit, key)
}

// knowledge returns t's clock, with all that it had put off adding.
func (k *clocks) knowledge(t *thread) clock {
	if t.sync != nil {
		k.acquire(t, &t.sync.acquired.clocks, op.SystemScope)
	}
	k.keepObservation(t)
	return t.clock
}

func (k *clocks) keepObservation(t *thread) {
	if t.observedKey != 0 {
		t.clock = k.raise(t.clock, t.observedKey, t.observedTime)
		t.observedKey, t.observedTime = 0, 0
	}
}

// A head is all that was ordered before a thread at one time. The zero head is nothing.
type head struct {
	clock                     clock
	time, warpTime, blockTime event.Seq
}

func (k *clocks) head(t *thread, now event.Seq) head {
	return head{k.knowledge(t), now, t.warpTime, t.block.time}
}

// with returns c and a head of t.
func (k *clocks) with(c clock, t *thread, h head) clock {
	if h.time == 0 || k.reaches(c, h.time, glance, threadKey(t.id)) == yes {
		return c
	}
	c = k.joinAndRaise(c, h.clock, threadKey(t.id), h.time)
	if h.warpTime > h.blockTime {
		c = k.raise(c, warpKey(warpOf(t.id, t.block.first)), h.warpTime)
	}
	return k.raise(c, blockKey(t.block.first), h.blockTime)
}

// past returns all that is ordered before t, for another thread.
func (k *clocks) past(t *thread, now event.Seq) clock {
	h := k.head(t, now)
	return k.with(h.clock, t, h)
}
