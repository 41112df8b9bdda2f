package core

import (
	"reflect"

	"github.com/simt/simt/grid/half"
)

// Package half lies below this one, and so cannot add its own types.
func init() {
	Alignment[reflect.TypeFor[half.Float16x2]()] = SizeOf[half.Float16x2]()
	Alignment[reflect.TypeFor[half.BFloat16x2]()] = SizeOf[half.BFloat16x2]()
}
