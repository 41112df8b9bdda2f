// Once launches one of the benchmark's kernels, compiled, and checks its output. The table neon runs it under an emulator.
//
//	once KERNEL N neon|off
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: once KERNEL N neon|off")
	}
	if err := launch(os.Args[1], os.Args[2], grid.Vectors(os.Args[3])); err != nil {
		log.Fatal("once: ", err)
	}
}

func launch(name, size string, vectors grid.Vectors) error {
	cases := slices.Concat(kernels.Core, kernels.More)
	i := slices.IndexFunc(cases, func(c kernels.Case) bool { return c.Name == name })
	if i < 0 {
		return fmt.Errorf("there is no kernel %q", name)
	}
	n, err := strconv.Atoi(size)
	if err != nil {
		return err
	}
	job, d := cases[i].New(n), grid.NewDevice(grid.RequireCompiled(), grid.WithVectors(vectors))
	defer d.Close()
	kernel, output := job.Upload(d)
	if err := d.Launch(job.Config, kernel); err != nil {
		return err
	}
	return job.Check(output())
}
