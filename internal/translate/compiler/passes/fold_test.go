package passes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/irtest"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

// Folding goes wrong at the ends of intervals, so this tries all the small ones, at both their ends.
func TestFoldingIsRightAtTheEndsOfRanges(t *testing.T) {
	forms := []string{
		"x < y", "x <= y", "x > y", "x >= y", "x == y", "x != y", "x < x", "x >= x",
		"min(x, y)", "max(x, y)", "within(int(x), int(y))",
		"min(x, y) == T(0)", "max(x, y) != T(0)", "min(x, y) != T(1)", "max(x, y) < T(2)", "min(x, y) <= T(2)", "max(x, y) > T(2)",
		"min(x, y) >= T(2)", "x - x>>1*T(2)", "x - x>>1*T(4)", "y - x>>1*T(2)",
		"x - y - x", "y + (x - y) + x", "x - (x + T(1)) - (T(2) - y)",
		"x == T(1) && x == T(2)", "x == T(1) || x == T(2)", "x != T(1) && x != T(2)", "x != T(1) || x != T(2)",
		"x == T(1) && y == T(2)", "x < y && y > T(0) && x < y",
	}
	for c := 1; c <= 4; c++ {
		forms = append(forms, fmt.Sprintf("x %% T(%d)", c), fmt.Sprintf("x / T(%d)", c), fmt.Sprintf("x & T(%d)", c))
	}
	for _, typ := range []string{"int", "uint64"} {
		intervals := []ranges.Interval{ranges.Any}
		for lo := int64(-1); lo <= 4; lo++ {
			for hi := lo; hi <= 4 && (lo >= 0 || typ == "int"); hi++ {
				intervals = append(intervals, ranges.Interval{Lo: lo, Hi: hi})
			}
		}
		for _, form := range forms {
			body := irtest.Parse(strings.ReplaceAll("x = T(n); y = T(m); z = "+form, "T", typ)).Body
			x, y, e := ir.Written(body[0])[0], ir.Written(body[1])[0], body[2].(*ir.Assign).Src
			for _, xs := range intervals {
				for _, ys := range intervals {
					requireSameAtEnds(t, e, ranges.Table{x: xs, y: ys}, x, y)
				}
			}
		}
	}
}

func requireSameAtEnds(t *testing.T, e ir.Expr, table ranges.Table, x, y *ir.Var) {
	folded := folder{table}.fold(e)
	if folded == e {
		return
	}
	ends := func(r ranges.Interval) []int64 { return []int64{r.Lo, max(r.Lo, min(2, r.Hi)), r.Hi} }
	for _, a := range ends(table[x]) {
		for _, b := range ends(table[y]) {
			if vars := (map[*ir.Var]int64{x: a, y: b}); irtest.Eval(e, vars) != irtest.Eval(folded, vars) {
				t.Fatalf("%s is not %s, with x = %d of %v and y = %d of %v, as %v",
					ir.PrintExpr(e), ir.PrintExpr(folded), a, table[x], b, table[y], x.T)
			}
		}
	}
}
