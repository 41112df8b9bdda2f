package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"path"
)

// An Expr is a pure expression with Go's meaning.
type Expr interface{ Type() types.Type }

// A Var is a variable. Its identity is its address: names may repeat.
type Var struct {
	Name string
	T    types.Type

	// Uniform says that all the threads of a block that reach a use of the
	// variable, in the same iteration of each loop around it, read the same value.
	Uniform bool

	// Shared marks a slice of memory that no other block can see: shared
	// memory, or an array with an element for each thread.
	Shared bool
}

// A Const is a constant that its type can represent. A nil Value is the zero
// value of a type that has no constants.
type Const struct {
	Value constant.Value
	T     types.Type
}

// A Unary is -X, ^X or !X.
type Unary struct {
	Op token.Token
	X  Expr
}

// A Binary is any of Go's binary operations. Both sides of && and || may be
// evaluated, unless Y is not [Speculable]. A divisor is not zero, and a shift
// count is not negative. Each operation on floats rounds: see [Func.MayFuse].
type Binary struct {
	Op   token.Token
	X, Y Expr
}

// A Convert is T(X).
type Convert struct {
	X Expr
	T types.Type
}

// A Within is uint(I) < uint(N), for ints I and N.
type Within struct{ I, N Expr }

var (
	memType     = runtimeType("Mem", func(elem types.Type) types.Type { return types.NewSlice(elem) })
	operandType = runtimeType("Operand", func(types.Type) types.Type { return types.NewStruct(nil, nil) })
)

// runtimeType describes a type of the runtime that has one type parameter.
func runtimeType(name string, underlying func(param types.Type) types.Type) *types.Named {
	pkg := types.NewPackage(Runtime, path.Base(Runtime))
	param := types.NewTypeParam(types.NewTypeName(token.NoPos, pkg, "T", nil), types.NewInterfaceType(nil, nil))
	named := types.NewNamed(types.NewTypeName(token.NoPos, pkg, name, nil), underlying(param), nil)
	named.SetTypeParams([]*types.TypeParam{param})
	return named
}

// OperandOf returns the runtime's Operand[t], which is the type of [Same] and [Each].
func OperandOf(t types.Type) types.Type {
	t, _ = types.Instantiate(nil, operandType, []types.Type{t}, false) // fails only when asked to validate
	return t
}

// MemOf returns the runtime's Mem[elem], the slice type that loads and stores go through.
func MemOf(elem types.Type) types.Type {
	t, _ := types.Instantiate(nil, memType, []types.Type{elem}, false) // fails only when asked to validate
	return t
}

// IsMem reports whether t is a result of MemOf or of [BytesOf].
func IsMem(t types.Type) bool {
	n, ok := t.(*types.Named)
	return ok && n.Origin() == memType || IsBytes(t)
}

// A Field is a field of a struct.
type Field struct {
	X Expr
	N int
}

// An Index is an element of an array, or of a slice with an element for each
// thread. I is in range.
type Index struct{ X, I Expr }

// A Compose is a struct or an array, with all its elements.
type Compose struct {
	Elems []Expr
	T     types.Type
}

// The types that the compiler's own expressions have.
var (
	Int  = types.Typ[types.Int]
	Bool = types.Typ[types.Bool]
	Word = types.Typ[types.Uint32]
)

func (e *Var) Type() types.Type     { return e.T }
func (e *Const) Type() types.Type   { return e.T }
func (e *Unary) Type() types.Type   { return e.X.Type() }
func (e *Convert) Type() types.Type { return e.T }
func (e *Within) Type() types.Type  { return Bool }
func (e *Call) Type() types.Type    { return e.T }
func (e *Field) Type() types.Type   { return e.X.Type().Underlying().(*types.Struct).Field(e.N).Type() }
func (e *Index) Type() types.Type   { return Elem(e.X.Type()) }
func (e *Compose) Type() types.Type { return e.T }

func (e *Binary) Type() types.Type {
	if IsComparison(e.Op) {
		return Bool
	}
	return e.X.Type()
}

// IsComparison reports whether op is one of == != < <= > >=.
func IsComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// Elem returns the element type of an array or a slice.
func Elem(t types.Type) types.Type {
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

// Is reports whether t is a basic type with any of the given properties.
func Is(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

// IsHalf reports whether t is one of the two floats of package half, which are integers to Go.
func IsHalf(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && Is(t, types.IsInteger) && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == Half
}

// Sizes are the sizes of types: int has 64 bits.
var Sizes = types.SizesFor("gc", "amd64")

// NewInt returns an int constant.
func NewInt(n int64) *Const { return &Const{constant.MakeInt64(n), Int} }

// NewFloat returns a constant of a float type.
func NewFloat(x float64, t types.Type) *Const { return &Const{constant.MakeFloat64(x), t} }

// NewBool returns a bool constant.
func NewBool(p bool) *Const { return &Const{constant.MakeBool(p), Bool} }

// Zero returns the zero value of t.
func Zero(t types.Type) *Const {
	switch {
	case Is(t, types.IsBoolean):
		return &Const{constant.MakeBool(false), t}
	case Is(t, types.IsInteger|types.IsFloat):
		return &Const{constant.MakeInt64(0), t}
	}
	return &Const{nil, t}
}

// IntValue returns the value of an integer constant that fits an int64.
func IntValue(e Expr) (int64, bool) {
	if c, ok := e.(*Const); ok && c.Value != nil && Is(c.T, types.IsInteger) {
		return constant.Int64Val(constant.ToInt(c.Value))
	}
	return 0, false
}

// BoolValue returns the value of a boolean constant.
func BoolValue(e Expr) (value, ok bool) {
	if c, ok := e.(*Const); ok && c.Value != nil && c.Value.Kind() == constant.Bool {
		return constant.BoolVal(c.Value), true
	}
	return false, false
}
