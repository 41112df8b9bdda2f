package memory

import (
	"slices"

	"github.com/simt/simt/internal/engine/event"
)

// cellsPerPage keeps a large buffer that is barely written cheap.
const cellsPerPage = 1 << 12

// cells holds the newest store to each cell of a region, unless that has settled. Other slots may hold anything, since a
// store knows its address. It has no pages until the first store, and only those with recent stores have slots.
type cells struct {
	pages  []page
	filled []uint // the pages that have slots, in the order in which they are to be looked at
}

type page struct {
	slots  []slot
	latest event.Seq // the time of the last store
}

func (c *cells) isEmpty() bool { return len(c.pages) == 0 }

// reset keeps the pages' memory, since the next block's shared array will want it.
func (c *cells) reset() {
	for i := range c.pages {
		c.pages[i].slots = c.pages[i].slots[:0]
	}
	c.pages, c.filled = c.pages[:0], c.filled[:0]
}

func (c *cells) get(cell int) slot {
	if p, i := uint(cell)/cellsPerPage, uint(cell)%cellsPerPage; p < uint(len(c.pages)) && i < uint(len(c.pages[p].slots)) {
		return c.pages[p].slots[i]
	}
	return 0
}

// reach returns the place of a cell for a store at a time, or nil if its page has no slots.
func (c *cells) reach(cell int, now event.Seq) *slot {
	if p, i := uint(cell)/cellsPerPage, uint(cell)%cellsPerPage; p < uint(len(c.pages)) && i < uint(len(c.pages[p].slots)) {
		c.pages[p].latest = now
		return &c.pages[p].slots[i]
	}
	return nil
}

// at is reach for any of n cells. The stores up to a time have settled.
func (c *cells) at(cell, n int, now, settled event.Seq) *slot {
	if c.isEmpty() {
		pages := (n + cellsPerPage - 1) / cellsPerPage
		c.pages = slices.Grow(c.pages, pages)[:pages]
	}
	if p := uint(cell) / cellsPerPage; len(c.pages[p].slots) == 0 && !c.inherit(p, settled) {
		c.pages[p].slots = append(c.pages[p].slots, make([]slot, min(n, cellsPerPage))...)
		c.filled = append(c.filled, p)
	}
	return c.reach(cell, now)
}

// inherit gives a page the slots of another, if one of the next few needs them no more.
func (c *cells) inherit(heir uint, settled event.Seq) bool {
	const tries = 4
	for range min(tries, len(c.filled)) {
		first := c.filled[0]
		if old := &c.pages[first]; old.latest <= settled {
			clear(old.slots) // or each load from the heir would look at some old store
			c.pages[heir].slots, old.slots = old.slots, nil
			c.filled = append(c.filled[1:], heir)
			return true
		}
		c.filled = append(c.filled[1:], first)
	}
	return false
}

// clear forgets the cells from lo up to hi.
func (c *cells) clear(lo, hi int) {
	for first := lo &^ (cellsPerPage - 1); first < hi; first += cellsPerPage {
		if slots := c.pages[first/cellsPerPage].slots; len(slots) > 0 {
			clear(slots[max(lo-first, 0):min(hi-first, len(slots))])
		}
	}
}
