package half_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid/half"
)

type format[T any] interface {
	~uint16
	Float32() float32
	FMA(y, z T) T
}

// checkRounding tries every finite value, the midpoint above it, and the floats on either side of that.
func checkRounding[T format[T]](t *testing.T, from func(float32) T, infinity T) {
	t.Helper()
	for h := range infinity {
		low, high := float64(h.Float32()), float64((h + 1).Float32())
		if h+1 == infinity {
			high = 2*low - float64((h - 1).Float32())
		}
		mid := float32((low + high) / 2)
		got := [...]T{from(h.Float32()), from(-h.Float32()), from(math.Nextafter32(mid, 0)), from(mid), from(math.Nextafter32(mid, math.MaxFloat32))}
		if want := [...]T{h, h | 0x8000, h, h + h&1, h + 1}; got != want {
			require.Equal(t, want, got, "around %#04x", uint16(h))
		}
	}
	require.True(t, math.IsInf(float64(infinity.Float32()), 1))
	require.Equal(t, T(0x7fff), from(float32(math.NaN())))
}

// checkFMA compares with exact arithmetic: neither neighbour of the result may be nearer.
func checkFMA[T format[T]](t *testing.T, from func(float32) T) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	exact := func(h T) *big.Float { return big.NewFloat(float64(h.Float32())).SetPrec(200) }
	for range 3000 {
		x, y, z := from(1+r.Float32()), from(1+r.Float32()), from(r.Float32()/float32(int(1)<<r.IntN(30)))
		want := exact(x)
		want.Add(want.Mul(want, exact(y)), exact(z))
		off := func(h T) *big.Float { d := exact(h); return d.Abs(d.Sub(d, want)) }
		got := x.FMA(y, z)
		require.LessOrEqual(t, max(off(got).Cmp(off(got-1)), off(got).Cmp(off(got+1))), 0, "%v*%v+%v", x, y, z)
	}
}

func TestConversionsRoundToNearestEven(t *testing.T) {
	checkRounding(t, half.ToFloat16, 0x7c00)
	checkRounding(t, half.ToBFloat16, 0x7f80)
}

func TestFMARoundsOnce(t *testing.T) {
	checkFMA(t, half.ToFloat16)
	checkFMA(t, half.ToBFloat16)
}
