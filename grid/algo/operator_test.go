package algo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/genv1"
	"github.com/simt/simt/internal/bridge"
)

func (f affine) after(g affine) affine { return then(g, f) }

func last[T any](_, b T) T { return b }

type composer struct{ mask uint32 }

func (c composer) add(f, g affine) affine { return affine{1, (f.shift + g.shift) & c.mask} }

func (c *composer) mix(f, g affine) affine { return affine{1, (f.shift ^ g.shift) & c.mask} }

type promoted struct {
	_ [3]byte
	*composer
}

// besideGeneric returns a literal, and a function that Go wraps in another on the same line.
func besideGeneric[T any]() (func(f, g affine) affine, func(f, g T) T) {
	return func(f, _ affine) affine { return f }, last[T]
}

var masked = ^uint32(0)

func adding(mask uint32) func(f, g affine) affine {
	return func(f, g affine) affine { return affine{1, (f.shift + g.shift) & mask} }
}

func TestOperatorsAreInlinedOnlyWhereTheyAreKnown(t *testing.T) {
	type operator = func(f, g affine) affine
	first, second := func(f, _ affine) affine { return f }, func(_, g affine) affine { return g }
	literal := func(f, g affine) affine {
		return affine{f.scale * g.scale, (f.shift + g.shift) & masked}
	}
	beside, wrapped := besideGeneric[affine]()
	cases := map[string]struct {
		op      operator
		inlined bool
	}{
		"a function":                {then, true},
		"a generic function":        {last[affine], true},
		"a method expression":       {affine.after, true},
		"a literal":                 {literal, true},
		"a method value":            {composer{0xf}.add, true},
		"one with other data":       {composer{0xff}.add, true},
		"one of a pointer":          {(&composer{0xf0}).mix, true},
		"a promoted one":            {promoted{composer: &composer{0x3f}}.add, true},
		"beside a generic function": {beside, false},
		"that function":             {wrapped, false},
		"a closure":                 {adding(0xff), false},
		"the same with other data":  {adding(0xffff), false},
		"one of two on a line":      {first, false},
		"the other":                 {second, false},
	}
	masked = 0xfff
	for name, c := range cases {
		for d, inlined := range map[*grid.Device]bool{grid.NewDevice(grid.RequireCompiled()): c.inlined, grid.NewDevice(grid.WithoutCompiled()): false} {
			assert.Equal(t, inlined, genv1.SweepOf(bridge.Device(d), c.op) != nil, name)
			const n = 2051
			x := newTrial(t, d, n)
			host, in := upload(x, n, x.affine)
			want := running(identity, host, c.op)
			got, err := algo.DeviceReduce(x.d, in, identity, c.op)
			require.NoError(t, err)
			assert.Equal(t, want[n], got, name)
			require.NoError(t, algo.DeviceExclusiveScan(x.d, in, in, identity, c.op))
			same(t, want[:n], in.Download(), name)
			require.NoError(t, x.d.Close())
		}
	}
}
