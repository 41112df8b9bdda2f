package genv1

// A Tile is work for the loops of package algo's reductions and scans, on a core.
type Tile[T any] struct {
	Job     Job
	In, Out []T
	Values  [4]T
}

// A Job says what to do with a [Tile].
type Job uint8

// The jobs.
const (
	FoldQuarters  Job = iota // Values become the totals of In's quarters, which are whole and not empty
	ScanInclusive            // Out, which may be In, gets the running totals that follow Values[0]
	ScanExclusive
)

// Sweep does a tile's job. Go inlines it, and then inlines op too if the caller names that: a test pins this.
//
// Each round of a loop has one step of each chain. Were there two, Go could fuse a product in one with a sum in
// the next, and a result would depend on whether op was inlined.
func Sweep[T any](t *Tile[T], op func(a, b T) T) {
	// The body passes Go's budget for a function, but not that for a literal which is called once.
	callOnce(t, op, func(t *Tile[T], op func(a, b T) T) {
		in, v := t.In, t.Values[0]
		switch t.Job {
		case FoldQuarters:
			n := len(in) / 4
			a, b, c, d := in[:n], in[n:][:n], in[2*n:][:n], in[3*n:][:n]
			w, x, y, z := a[0], b[0], c[0], d[0]
			for i := 1; i < n; i++ {
				w, x, y, z = op(w, a[i]), op(x, b[i]), op(y, c[i]), op(z, d[i])
			}
			t.Values = [4]T{w, x, y, z}
		case ScanInclusive:
			out := t.Out[:len(in)]
			for i := range in {
				v = op(v, in[i])
				out[i] = v
			}
		case ScanExclusive:
			out := t.Out[:len(in)]
			for i := range in {
				out[i], v = v, op(v, in[i])
			}
		}
	})
}

func callOnce[T any](t *Tile[T], op func(a, b T) T, body func(*Tile[T], func(a, b T) T)) { body(t, op) }
