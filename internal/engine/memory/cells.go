package memory

import "slices"

// cellsPerPage keeps a large buffer that is barely written cheap.
const cellsPerPage = 1 << 12

// cells holds the newest store to each cell of a region. It has no pages until the first store, and each is empty until its own first.
type cells struct{ pages [][]slot }

func (c *cells) isEmpty() bool { return len(c.pages) == 0 }

// reset keeps the pages' memory, since the next block's shared array will want it.
func (c *cells) reset() {
	for i := range c.pages {
		c.pages[i] = c.pages[i][:0]
	}
	c.pages = c.pages[:0]
}

func (c *cells) get(cell int) slot {
	if p, i := uint(cell)/cellsPerPage, uint(cell)%cellsPerPage; p < uint(len(c.pages)) && i < uint(len(c.pages[p])) {
		return c.pages[p][i]
	}
	return 0
}

// find returns the place of a cell, or nil if its page is empty.
func (c *cells) find(cell int) *slot {
	if p, i := uint(cell)/cellsPerPage, uint(cell)%cellsPerPage; p < uint(len(c.pages)) && i < uint(len(c.pages[p])) {
		return &c.pages[p][i]
	}
	return nil
}

// at returns the place of one of n cells.
func (c *cells) at(cell, n int) *slot {
	if c.isEmpty() {
		pages := (n + cellsPerPage - 1) / cellsPerPage
		c.pages = slices.Grow(c.pages, pages)[:pages]
	}
	page := &c.pages[uint(cell)/cellsPerPage]
	if len(*page) == 0 {
		*page = append(*page, make([]slot, min(n, cellsPerPage))...)
	}
	return &(*page)[uint(cell)%cellsPerPage]
}

// clear forgets the cells from lo up to hi.
func (c *cells) clear(lo, hi int) {
	for first := lo &^ (cellsPerPage - 1); first < hi; first += cellsPerPage {
		if page := c.pages[first/cellsPerPage]; len(page) > 0 {
			clear(page[max(lo-first, 0):min(hi-first, len(page))])
		}
	}
}
