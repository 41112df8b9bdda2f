package grid_test

import (
	"math"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/hostmap"
)

func TestViewsAlias(t *testing.T) {
	type node struct {
		Key   int32
		Count uint32
	}
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		host := sequence(8)
		b := grid.Wrap(d, "b", host)
		nodes := grid.View[node](b.Slice(2, 7))
		assert.Equal(t, []node{{2, 3}, {4, 5}}, nodes.Download())
		m := b.Matrix(3)
		assert.Equal(t, []int{2, 3, 8}, []int{m.Rows(), m.Cols(), m.Buffer().Len()})
		mustLaunch(t, d, shape(1, 1), func(t *grid.Thread) {
			atomics.Add(t, grid.Field(nodes, 1, func(n *node) *uint32 { return &n.Count }), 0, 50)
			m.Store(t, 0, 1, m.Load(t, 1, 2))
			b.Volatile().Slice(6, 8).Store(t, 1, nodes.Volatile().Load(t, 0).Key)
			grid.View[byte](b).Store(t, 1, 1)
		})
		assert.Equal(t, []int32{256, 55, 2, 3, 4, 55, 6, 2}, host)
	})
}

func TestHostCopies(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open opener) {
		const n = 70_001 // more than one piece of Fill
		d := open()
		b := grid.Alloc[int32](d, "b", n)
		require.NoError(t, b.Fill(7))
		require.NoError(t, b.Slice(1, 3).CopyFrom([]int32{1, 2}))
		got := make([]int32, n)
		require.NoError(t, b.CopyTo(got))
		assert.True(t, slices.Equal(append([]int32{7, 1, 2}, slices.Repeat([]int32{7}, n-3)...), got))
		require.ErrorContains(t, b.CopyFrom(got[:5]), "host slice has 5")

		var null grid.Buffer[int32]
		for _, empty := range []grid.Buffer[int32]{null, b.Slice(n, n), grid.Alloc[int32](d, "empty", 0)} {
			assert.Empty(t, grid.View[byte](empty.Volatile()).Download())
			assert.NoError(t, empty.Fill(1))
			assert.NoError(t, empty.CopyFrom(nil))
		}
		null.Free()

		b.Free()
		b.Free()
		requireKind(t, grid.UseAfterFree, b.CopyTo(got))
		requireKind(t, grid.UseAfterFree, panicOf(func() { b.Slice(0, 1).Download() }))
	})
}

func TestAllocationsAreChecked(t *testing.T) {
	type linked struct{ Next [1]*int }
	d := openerFor(t)(grid.WithMemoryLimit(100))
	requireKind(t, grid.BadArgument, panicOf(func() { grid.Alloc[int](d, "b", -1) }))
	requireKind(t, grid.BadArgument, panicOf(func() { grid.Alloc[linked](d, "b", 1) }))
	requireKind(t, grid.BadArgument, panicOf(func() { grid.Wrap(d, "b", []string{""}) }))
	requireKind(t, grid.BadArgument, panicOf(func() { grid.Alloc[struct{}](d, "b", 1) }))
	requireKind(t, grid.BadArgument, panicOf(func() { grid.Alloc[int](nil, "b", 1) }))
	requireKind(t, grid.OutOfMemory, panicOf(func() { grid.Alloc[int](d, "b", math.MaxInt) }))

	first := grid.Alloc[byte](d, "first", 60)
	err := panicOf(func() { grid.Alloc[byte](d, "second", 41) })
	assert.Equal(t, "second", requireFinding(t, grid.OutOfMemory, err).Buffer)
	pinned, err := hostmap.Alloc[byte](d, "pinned", 1000)
	require.NoError(t, err, "pinned memory is the host's")
	defer pinned.Free()
	requireKind(t, grid.BadArgument, panicOf(func() { grid.View[*int](first) }))
	first.Free()
	assert.Equal(t, 100, grid.Alloc[byte](d, "second", 100).Len())
}

// An uncompiled kernel takes twice as long if these do not inline.
func TestLoadAndStoreInline(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./testdata/inline").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Regexp(t, `inline.go:\d+:\d+: inlining call to .*\.Load\.func\d`, string(out))
	assert.Regexp(t, `inline.go:\d+:\d+: inlining call to .*\.Store\.func\d`, string(out))
	assert.Regexp(t, `inline.go:\d+:\d+: inlining call to grid.woken`, string(out))
	assert.Regexp(t, `inline.go:\d+:\d+: inlining call to .*Matrix.*\.Load\.func\d`, string(out))
	assert.Regexp(t, `inline.go:\d+:\d+: inlining call to .*Matrix.*\.Store\.func\d`, string(out))
}
