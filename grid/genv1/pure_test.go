package genv1

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheArithmeticOfBoundsMatchesCounting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		base, step, lo := r.IntN(80)-40, 1+r.IntN(9), r.IntN(10)
		hi, bound := lo+r.IntN(10), []int{r.IntN(160) - 60, r.IntN(160) - 60, math.MinInt, math.MaxInt}[r.IntN(4)]
		first := lo
		for first < hi && base+step*first < bound {
			first++
		}
		require.Equal(t, first, Below(base, step, bound, lo, hi))

		rest := r.IntN(step)
		more := Until(hi, step, rest)
		require.True(t, more >= 0 && more < step && (hi+more)%step == rest)

		bound = r.IntN(160) - 60
		trips := func(i int) (n int) {
			for ; i < bound; i += step {
				n++
			}
			return n
		}
		require.Equal(t, trips(base) == trips(base+lo), Agree(base, base+lo, step, bound))
		require.Equal(t, base < bound == (base+lo < bound), Agree(base, base+lo, 0, bound))
	}
}
