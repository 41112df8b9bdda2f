package viewer

import (
	"reflect"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// The simulator reuses its threads, blocks and shared arrays. These copies outlive them.

// A group is a block, a host thread or a stream.
type group struct {
	device int
	task   *task   // a block's
	stream *stream // a stream's
	rank   int
	sm     int // -1 unless known

	begun    bool // one of a block's threads has
	unplaced bool // a block of a hang, for which there is no room
}

func (g *group) isHost() bool { return g.task == nil && g.stream == nil }

// cluster returns the rank of a block's cluster. A block that is alone is one.
func (g *group) cluster() int {
	shape := &g.task.shape
	cluster, _ := shape.InCluster(shape.Grid.At(g.rank))
	return shape.Clusters().Rank(cluster)
}

type thread struct {
	group *group
	rank  int
	last  event.Seq
	spin  *spin
}

// is reports whether t may be the thread of a finding's site.
func (t *thread) is(s *grid.Site) bool {
	switch g := t.group; {
	case g.stream != nil:
		return s.Kernel == "" && g.stream.fits(s)
	case g.task == nil:
		return s.Kernel == "" && s.Stream == 0 && g.rank == s.Thread.X
	default:
		return g.task.fits(s) && g.task.shape.Block.At(t.rank) == core.Dim3(s.Thread) && g.task.shape.Grid.At(g.rank) == core.Dim3(s.Block)
	}
}

// A distance is the least that two threads share.
type distance uint8

const (
	sameWarp distance = iota
	sameBlock
	sameCluster
	sameLaunch
	apart
)

func (t *thread) distance(o *thread) distance {
	switch a, b := t.group, o.group; {
	case a.task == nil || a.task != b.task:
		return apart
	case a.rank == b.rank && t.rank/core.WarpSize == o.rank/core.WarpSize:
		return sameWarp
	case a.rank == b.rank:
		return sameBlock
	case a.cluster() == b.cluster():
		return sameCluster
	}
	return sameLaunch
}

// scopeWith returns the narrowest that holds both threads.
func (t *thread) scopeWith(o *thread) op.Scope {
	switch d := t.distance(o); {
	case t == o || d <= sameBlock:
		return op.BlockScope
	case d == sameCluster:
		return op.ClusterScope
	case t.group.device == o.group.device && !t.group.isHost() && !o.group.isHost():
		return op.DeviceScope
	}
	return op.SystemScope
}

type buffer struct {
	name    string
	space   core.Space
	elem    reflect.Type
	base    int
	device  int
	defined bool
	born    event.Seq
	owner   *group // a shared array's
}

// slot returns the element of a table for a subject's Slot.
func slot[T any](table *[]T, i int) *T {
	for len(*table) <= i {
		*table = append(*table, *new(T))
	}
	return &(*table)[i]
}
