package core

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/op"
)

// MaxClusterBlocks is the size of the largest cluster. Past 8, CUDA needs an opt-in, which is implied.
const MaxClusterBlocks = 16

// clusteredPerSM is the most blocks that an SM holds of a launch that asks for clusters, as measured on an H200.
const clusteredPerSM = 8

// BlocksOnSM returns how many blocks of c fit on one SM.
func (a *Arch) BlocksOnSM(c Config) int {
	n := a.Occupancy(c.Block.Count(), c.SharedBytes, 0)
	if c.Cluster != (Dim3{}) {
		return min(n, clusteredPerSM)
	}
	return n
}

// ClusterDim returns the shape of c's clusters. In a launch that asks for none, each block is one.
func (c *Config) ClusterDim() Dim3 {
	if c.Cluster == (Dim3{}) {
		return Dim3{1, 1, 1}
	}
	return c.Cluster
}

// ClusterSize returns the number of blocks in a cluster.
func (c *Config) ClusterSize() int { return c.ClusterDim().Count() }

// Clusters returns the shape of the grid, counted in clusters.
func (c *Config) Clusters() Dim3 {
	d := c.ClusterDim()
	return Dim3{c.Grid.X / d.X, c.Grid.Y / d.Y, c.Grid.Z / d.Z}
}

// InCluster returns the position of a block's cluster in the grid, and the block's in that cluster.
func (c *Config) InCluster(block Dim3) (cluster, within Dim3) {
	d := c.ClusterDim()
	return Dim3{block.X / d.X, block.Y / d.Y, block.Z / d.Z}, Dim3{block.X % d.X, block.Y % d.Y, block.Z % d.Z}
}

// BlockOfCluster returns the position in the grid of a block, given its cluster's rank in the grid and its own in that.
func (c *Config) BlockOfCluster(cluster, rank int) Dim3 {
	d := c.ClusterDim()
	at, within := c.Clusters().At(cluster), d.At(rank)
	return Dim3{at.X*d.X + within.X, at.Y*d.Y + within.Y, at.Z*d.Z + within.Z}
}

// ShareCluster reports whether the blocks of two ranks in the grid are in one cluster.
func (c *Config) ShareCluster(a, b int) bool {
	x, _ := c.InCluster(c.Grid.At(a))
	y, _ := c.InCluster(c.Grid.At(b))
	return x == y
}

// RequireCluster gives c the shape of cluster that its kernel declares, or says why the two disagree.
func (c *Config) RequireCluster(own Dim3, l Language) error {
	if c.Cluster != (Dim3{}) && c.Cluster != own {
		f := Errorf(BadLaunch, "the launch asks for clusters of %s blocks, and the kernel's %s requires %s",
			c.Cluster.shape(), l.Choose("ClusterDims", "__cluster_dims__"), own.shape())
		f.Fix = "leave the shape of the cluster out of the launch."
		return f
	}
	c.Cluster = own
	return nil
}

func (d Dim3) shape() string { return fmt.Sprintf("%dx%dx%d", d.X, d.Y, d.Z) }

// checkAttributes says why the card would refuse c's clusters, or to let it start early.
func (a *Arch) checkAttributes(c Config, l Language) error {
	if c.Dependent {
		if err := a.Require(op.SyncGridDependency.Info().Capability, "a dependent launch"); err != nil {
			return err
		}
	}
	if c.Cluster == (Dim3{}) {
		return nil
	}
	if err := a.Require(op.SyncCluster.Info().Capability, "a launch of clusters"); err != nil {
		return err
	}
	if err := checkCluster(c.Cluster, l); err != nil {
		return err
	}
	if c.Grid.X%c.Cluster.X != 0 || c.Grid.Y%c.Cluster.Y != 0 || c.Grid.Z%c.Cluster.Z != 0 {
		f := Errorf(BadLaunch, "a grid of %s blocks is no whole number of clusters of %s", c.Grid.shape(), c.Cluster.shape())
		f.Fix = "round each dimension of the grid, which counts blocks, up to a multiple of the cluster's."
		return f
	}
	return nil
}

func checkCluster(d Dim3, l Language) error {
	if d == (Dim3{}) {
		return nil
	}
	if err := checkShape(l, "Cluster", d, Dim3{MaxClusterBlocks, MaxClusterBlocks, MaxClusterBlocks}); err != nil {
		return err
	}
	if d.Count() > MaxClusterBlocks {
		return Errorf(BadLaunch, "a cluster has %d blocks, and the limit is %d", d.Count(), MaxClusterBlocks)
	}
	return nil
}

// InBlock calls declare as if t were a thread of another block of its cluster, which may not have started.
func (t *Thread) InBlock(rank int, declare func()) {
	own := t.Block
	t.Block = own.Cluster[rank]
	declare()
	t.Block = own
}

// SharedOf returns the array that the block of a rank in t's cluster has in the place of h's, which is shared.
// As on a GPU, a rank that the cluster lacks is a fault only once the result is accessed.
func (t *Thread) SharedOf(h *Handle, rank int) *Handle {
	var twin *Handle
	switch cluster := t.Block.Cluster; {
	case rank < 0 || rank >= max(len(cluster), 1):
		twin = t.unmapped(h, rank)
	case cluster == nil:
		twin = t.Block.find(h.Mem)
	default:
		if twin = cluster[rank].find(h.Mem); twin == nil {
			t.InBlock(rank, func() { twin = t.declareLike(h.Mem) })
		}
	}
	if h.IsVolatile() {
		return twin.Volatile
	}
	return twin
}

func isTwin(h *Handle, like *Mem) bool {
	m := h.Mem
	return m.Name == like.Name && len(m.Data) == len(like.Data) && (m.Elem == like.Elem || m.Dynamic)
}

// find returns b's array that is like another block's, or nil.
func (b *Block) find(like *Mem) *Handle {
	if like.Block == b {
		// Generated code declares its arrays once for many blocks, so they may be among the spare ones.
		return b.arrays[slices.IndexFunc(b.arrays, func(h *Handle) bool { return h.Mem == like })]
	}
	for _, h := range b.Arrays() {
		if isTwin(h, like) {
			return h
		}
	}
	return nil
}

func (t *Thread) declareLike(like *Mem) *Handle {
	b := t.Block
	spare := b.arrays[b.declared:]
	if i := slices.IndexFunc(spare, func(h *Handle) bool { return isTwin(h, like) }); i >= 0 {
		spare[0], spare[i] = spare[i], spare[0] // generated code may hold that very one
	}
	if like.Dynamic {
		return t.SharedExtern(like.Name, like.Elem)
	}
	return t.SharedArray(like.Name, like.Elem, len(like.Data)/int(like.Elem.Size()))
}

// unmapped returns a handle like h, which refuses every access.
func (t *Thread) unmapped(h *Handle, rank int) *Handle {
	twin, why := newHandle(h.Mem, h.Device), t.NoSuchBlock(fmt.Sprint("rank ", rank))
	twin.DirectKey, twin.Key, twin.unmapped = noKey, noKey, &why
	twin.Volatile.Key, twin.Volatile.unmapped = noKey, &why
	return twin
}

// NoSuchBlock is the fault of an access to the shared memory of a rank that t's cluster lacks.
func (t *Thread) NoSuchBlock(rank string) Finding {
	l := t.Launch
	f := Errorf(OutOfBounds, "the pointer was mapped to %s, and the blocks of the cluster have ranks 0 to %d", rank, l.ClusterSize()-1)
	f.Fix = "map it to a rank within the cluster, and not to an index in the grid; wrap a neighbour's rank round, or test it first."
	if l.Cluster == (Dim3{}) {
		f.Detail = "The launch asks for no clusters, so each block is one by itself."
		f.Fix = fmt.Sprintf("give the launch the shape of its clusters, or give the kernel %s.", l.Language.Choose("a method ClusterDims", "__cluster_dims__"))
	}
	return f
}

// CheckTurn faults unless an operation on the cluster's barrier is in turn, for a thread that has arrived since its last wait or has not.
func (t *Thread) CheckTurn(id op.ID, hasArrived bool) {
	if hasArrived == (id == op.WaitCluster) {
		return
	}
	lang := t.Launch.Language
	f := Errorf(BarrierDivergence, "a thread arrives at the cluster's barrier twice, with no wait between")
	f.Detail = "The second arrival may be counted in place of another thread's first."
	f.Fix = fmt.Sprintf("call %s once after each arrival, and before the next; a sync of the cluster is both.", lang.Call(op.WaitCluster))
	if !hasArrived {
		f.Message = "a thread waits at the cluster's barrier, and has not arrived"
		f.Detail = "The barrier opens only once every thread of the cluster has arrived, this one too."
		f.Fix = fmt.Sprintf("let every thread call %s once before each wait, or use %s for both.", lang.Call(op.ArriveCluster), lang.Call(op.SyncCluster))
	}
	t.Fail(lang.Name(id), f)
}
