package trial

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/simt/simt/grid"
)

// A Way is a way to run a kernel.
type Way string

// The ways to run a kernel. The first is the one that the others must agree with.
const (
	Uncompiled Way = "uncompiled"
	Simulated  Way = "simulated"
	Scalar     Way = "scalar"
	Vector     Way = "vector" // the best that the processor has
	AVX2       Way = "AVX2"
)

// compiledWays returns the ways to run generated code that differ on this processor.
func compiledWays() []Way {
	if grid.AVX512.Available() {
		return []Way{Scalar, AVX2, Vector}
	}
	return []Way{Scalar, Vector}
}

// plain hides a kernel's generated code.
type plain struct{ grid.Kernel }

// A result is what a launch left behind. It lasts until the next launch in the same way.
type result struct {
	buffers []placement
	err     error
}

// A launcher has memory for each way to run.
type launcher map[Way][]region

func (l launcher) launch(k Kernel, in input, way Way, opts ...grid.Option) result {
	switch way {
	case Simulated:
		opts = append(opts, grid.Simulate(k.Seed))
	case Scalar:
		opts = append(opts, grid.WithoutVectors())
	case AVX2:
		opts = append(opts, grid.WithVectors(grid.AVX2))
	}
	d := grid.NewDevice(opts...)
	defer d.Close()

	var r result
	for i, a := range in.arrays {
		if i == len(l[way]) {
			l[way] = append(l[way], newRegion())
		}
		r.buffers = append(r.buffers, l[way][i].place(a.data, in.atStart))
		a.attach(d, &in.args, r.buffers[i].mem)
	}
	if out := in.args.Int32.Out; out.Len() > 0 {
		in.args.Alias = out.Slice(min(k.AliasShift, out.Len()), out.Len())
	}
	code := k.New(in.args)
	if way == Uncompiled {
		code = plain{code}
	}
	r.err = d.Launch(in.config, code)
	return r
}

// Launch runs each kernel on one tame input and one wild one, for simt conform to record.
func Launch(kernels []Kernel) error {
	var errs []error
	l := launcher{}
	for _, k := range kernels {
		for n := range 2 {
			if err := l.launch(k, k.input(n), Vector).err; err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", k.Name, err))
			}
		}
	}
	return errors.Join(errs...)
}

// compare returns how a result differs from the uncompiled one.
func (c Case) compare(in input, way Way, got, want result) (_ Problem, detail string) {
	for i, b := range got.buffers {
		if !b.intact() {
			return Stray, "it wrote beside " + in.arrays[i].name
		}
	}
	if got.err != nil || want.err != nil {
		if !c.sameFault(way, got.err, want.err) {
			return OtherFault, fmt.Sprintf("the launch gave\n%v\nand uncompiled\n%v", got.err, want.err)
		}
		return None, "" // what a faulty launch leaves in memory is unspecified
	}
	for i, b := range got.buffers {
		if bytes.Equal(b.mem, want.buffers[i].mem) {
			continue
		}
		if text := in.arrays[i].differ(b.mem, want.buffers[i].mem); text != "" {
			return OtherResult, text
		}
	}
	return None, ""
}

// sameFault holds two errors to what the manual promises of several faults.
func (c Case) sameFault(way Way, got, want error) bool {
	a, okA := errors.AsType[grid.Finding](got)
	b, okB := errors.AsType[grid.Finding](want)
	switch {
	case !okA || !okB:
		return false
	case way == Simulated: // its threads run in another order, but must not race
		return a.Kind != grid.DataRace
	}
	return c.Reorders || describe(a) == describe(b)
}

// describe leaves out the kernel's name, which differs when its generated code is hidden.
func describe(f grid.Finding) string {
	text := fmt.Sprintln(f.Kind, f.Buffer, f.Index, f.Message)
	for _, s := range f.Sites {
		text += fmt.Sprintln(s.Op, filepath.Base(s.File), s.Line, s.Block, s.Thread)
	}
	return text
}
