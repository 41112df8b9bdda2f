// Package fusion makes generated code round its sums of floats as the uncompiled kernel does.
//
// On arm64, loong64, ppc64, riscv64 and s390x, and on amd64 with GOAMD64=v3, Go's compiler fuses a product with a
// sum whenever it sees the one flow into the other: through variables, through calls that it inlines, and
// sometimes through memory. The passes move, merge and unroll code, so it would see other flows in generated
// code. [Settle] therefore runs first, and follows each float as Go's compiler does. A sum is then one of:
//
//	s := a*b + c            fused      it becomes ir.MulAdd(a, b, c), which no pass takes apart
//	s := float32(a*b) + c   not fused  it stays a Binary, and generated code rounds every product in those
//	s := a*b + c*d + e      either     it becomes ir.MulAddMul(a, b, c, d), or is in doubt
//
// A kernel with a sum in doubt runs uncompiled in the builds that fuse. Of two products Go fuses either, as its
// elimination of common subexpressions happens to order the operands. That depends on all the rest of the function,
// and is known only for a kernel's one such sum: see pair.go in package lower.
//
// The rules are those of cmd/compile/internal/ssa/_gen: generic.rules, and each processor's.
package fusion
