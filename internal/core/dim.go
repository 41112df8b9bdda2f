package core

import "fmt"

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

// Dim3 mirrors grid.Dim3.
type Dim3 struct{ X, Y, Z int }

// Count returns the number of positions in a shape.
func (d Dim3) Count() int { return d.X * d.Y * d.Z }

// Rank returns the linear position of p in the shape d, X fastest.
func (d Dim3) Rank(p Dim3) int { return p.X + d.X*(p.Y+d.Y*p.Z) }

// At is the inverse of Rank.
func (d Dim3) At(rank int) Dim3 {
	if rank < d.X {
		return Dim3{X: rank}
	}
	row := rank / d.X
	return Dim3{rank - row*d.X, row % d.Y, row / d.Y}
}

// Position formats an index without its trailing zeros: "7", "(7,1)", "(7,0,2)".
func (d Dim3) Position() string { return d.PositionIn(Dim3{d.X + 1, d.Y + 1, d.Z + 1}) }

// PositionIn formats an index with as many coordinates as its shape has.
func (d Dim3) PositionIn(shape Dim3) string {
	switch {
	case shape.Z > 1:
		return fmt.Sprintf("(%d,%d,%d)", d.X, d.Y, d.Z)
	case shape.Y > 1:
		return fmt.Sprintf("(%d,%d)", d.X, d.Y)
	}
	return fmt.Sprint(d.X)
}

// Config mirrors grid.Config.
type Config struct {
	Grid, Block Dim3
	SharedBytes int
	Cooperative bool
	Cluster     Dim3 `json:",omitzero"`
	Dependent   bool `json:",omitzero"`
}
