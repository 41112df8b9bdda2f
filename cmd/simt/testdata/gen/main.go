// This program prints what each of its kernels stores, and whether it ran compiled.
package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"

	"example.com/other"
	"example.com/user.v2/lib"
	"github.com/simt/simt/grid"
)

type edited struct{ out grid.Buffer[int] }

//simt:kernel
func (k *edited) Run(t *grid.Thread) { k.out.Store(t, 0, 1) }

type (
	usesHelper   struct{ out grid.Buffer[int] }
	usesConstant struct{ out grid.Buffer[int] }
	usesImported struct{ out grid.Buffer[int] }
	usesForeign  struct{ out grid.Buffer[int] }
	usesBuiltin  struct{ out grid.Buffer[int] }
	usesPromoted struct{ base }
	commented    struct{ out grid.Buffer[int] }
	deferring    struct{ out grid.Buffer[int] }
)

func two() int { return 2 }

//simt:kernel
func (k *usesHelper) Run(t *grid.Thread) { k.out.Store(t, 0, two()) }

//simt:kernel
func (k *usesConstant) Run(t *grid.Thread) { k.out.Store(t, 0, lib.Three) }

//simt:kernel
func (k *usesImported) Run(t *grid.Thread) { lib.StoreFour(t, k.out) }

//simt:kernel
func (k *usesForeign) Run(t *grid.Thread) { k.out.Store(t, 0, other.Five) }

//simt:kernel
func (k *usesBuiltin) Run(t *grid.Thread) { k.out.Store(t, 0, len("sixsix")) }

type base struct{ out grid.Buffer[int] }

func (base) value() int { return 7 }

//simt:kernel
func (k *usesPromoted) Run(t *grid.Thread) { k.out.Store(t, 0, k.value()) }

//simt:kernel
func (k *commented) Run(t *grid.Thread) {
	// A comment.
	k.out.Store(t, 0, 8)
}

var _, _, lineAfterStore, _ = runtime.Caller(0)

//simt:kernel
func (k *deferring) Run(t *grid.Thread) {
	defer func() { _ = recover() }()
	k.out.Store(t, 0, 9)
	panic("ignored")
}

type buffer = grid.Buffer[int]

var kernels = []func(buffer) grid.Kernel{
	func(b buffer) grid.Kernel { return &edited{b} },
	func(b buffer) grid.Kernel { return &usesHelper{b} },
	func(b buffer) grid.Kernel { return &usesConstant{b} },
	func(b buffer) grid.Kernel { return &usesImported{b} },
	func(b buffer) grid.Kernel { return &usesForeign{b} },
	func(b buffer) grid.Kernel { return &usesBuiltin{b} },
	func(b buffer) grid.Kernel { return &usesPromoted{base{b}} },
	func(b buffer) grid.Kernel { return &commented{b} },
	func(b buffer) grid.Kernel { return &deferring{b} },
}

func launch(kernel func(buffer) grid.Kernel, n int, opts ...grid.Option) ([]int, error) {
	d := grid.NewDevice(opts...)
	defer d.Close()
	out := grid.Upload(d, "out", make([]int, n))
	err := d.Launch(grid.Cover(1, 1), kernel(out))
	return out.Download(), err
}

func main() {
	for _, kernel := range kernels {
		out, _ := launch(kernel, 1)
		way := "compiled"
		if _, err := launch(kernel, 1, grid.RequireCompiled()); err != nil {
			way = "uncompiled"
		}
		fmt.Println(reflect.TypeOf(kernel(buffer{})).Elem().Name(), out[0], way)
	}
	_, err := launch(kernels[7], 0, grid.RequireCompiled())
	fault, _ := errors.AsType[grid.Finding](err)
	fmt.Printf("fault at %s:%+d\n", filepath.Base(fault.Sites[0].File), fault.Sites[0].Line-(lineAfterStore-3))
}
