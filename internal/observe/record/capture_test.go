package record

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/core"
)

// buffer has the fields of a grid.Buffer, which lies above this package.
type buffer struct {
	_ [0][]int32
	v core.View[int32]
}

type adopter struct{ core.Engine }

func (adopter) Adopt(*core.Mem) error { return nil }

func TestAPointerIsRecordedWhereverItPoints(t *testing.T) {
	device := func() *core.Device { return &core.Device{Key: 1, Engine: adopter{}} }
	h, err := (&core.Mem{Name: "m", Elem: reflect.TypeFor[int32](), Data: core.BytesOf([]int32{0, 1, 2, 3})}).Attach(device())
	require.NoError(t, err)
	kernel := [4]buffer{
		{v: core.View[int32]{H: h, Start: 4, N: 2, Pos: -3}},
		{v: core.View[int32]{H: h, N: 4, Pos: 6}},
		{v: core.View[int32]{H: h, Start: 16}}, // empty, and so not NULL
	}
	c := capture(kernel, []Param{{Path: "[0]", Kind: Buffer}, {Path: "[1]", Kind: Buffer}, {Path: "[2]", Kind: Buffer}, {Path: "[3]", Kind: Buffer}})
	assert.Equal(t, []Arg{{Offset: -8}, number(5), {Offset: 24}, number(-2), {Offset: 16}, number(0), number(0), number(0)}, c.Args)

	restored, memories, err := c.restore(device())
	require.NoError(t, err)
	copies, _ := restored.([4]buffer)
	core.Window(copies[0].v)[0] = 7
	assert.Equal(t, [][]byte{core.BytesOf([]int32{0, 7, 2, 3})}, memories)
	assert.Equal(t, -3, copies[0].v.Pos)
}
