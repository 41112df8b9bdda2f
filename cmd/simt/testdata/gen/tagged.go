//go:build extra

package main

import "github.com/simt/simt/grid"

type tagged struct{ out grid.Buffer[int] }

//simt:kernel
func (k tagged) Run(t *grid.Thread) { k.out.Store(t, 0, 10) }

func init() { kernels = append(kernels, func(b buffer) grid.Kernel { return &tagged{b} }) }
