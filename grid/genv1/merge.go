package genv1

// A merging is the state of the offers to run neighbouring blocks along x as one.
type merging struct {
	taken   int // blocks, in the last offer
	halving int // how often the next offer is halved
}

// OfferedBlocks returns how many blocks along x the code is to run as one, from the thread's own on.
func (b *Block) OfferedBlocks(most int) int {
	m, block := &b.merging, b.t.Block
	m.taken = max(min(1+block.Following, most)>>m.halving, 1)
	block.Following -= m.taken - 1

	// Offers are refused along the edges of the data, where the next is likely to be refused too. So they grow by steps.
	m.halving = max(m.halving-2, 0)
	return m.taken
}

// RefuseBlocks runs the code again with fewer blocks. It has done nothing for those that it was offered, and must return.
func (b *Block) RefuseBlocks() {
	m := &b.merging
	b.t.Block.Following += m.taken - 1
	m.halving += 3
	b.run()
}
