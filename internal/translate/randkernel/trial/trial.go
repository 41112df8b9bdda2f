package trial

import (
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/simt/simt/grid"
)

// A Problem is how a kernel failed.
type Problem string

// The problems that a trial finds.
const (
	None        Problem = ""
	OtherResult Problem = "gives another result"
	OtherFault  Problem = "faults differently"
	Faults      Problem = "faults on a valid input"
	Stray       Problem = "writes outside a buffer"
	Crashes     Problem = "crashes or hangs"
)

// A Verdict is what became of a kernel.
type Verdict struct {
	Name    string
	Way     Way
	Problem Problem
	Detail  string

	Uncompiled string // why its generated code did not run, if it did not
	Vectorised bool   // simt gen gave it vector code
}

const (
	// inputs is how many inputs each kernel gets. Launches cost little beside compiling.
	inputs = 6
	// exactInput is one whose data ends with the last block, so that a fast loop gets to the end of it.
	exactInput = 2
)

// Main is the program that tries the kernels. It prints verdicts as JSON, and a kernel's last one holds.
// Before each launch it prints the one that holds if that launch kills it, as a guard page does.
func Main(kernels []Kernel) {
	skip := flag.Int("skip", 0, "how many kernels to pass over")
	limit := flag.Duration("limit", time.Minute, "how long a launch may take")
	flag.Parse()

	out := json.NewEncoder(os.Stdout)
	watchdog := time.AfterFunc(*limit, func() { panic("the launch does not end") })
	report := func(v Verdict) {
		watchdog.Reset(*limit)
		if err := out.Encode(v); err != nil {
			panic(err)
		}
	}
	l := launcher{}
	for _, k := range kernels[*skip:] {
		report((&trial{k, l, report}).verdict())
	}
}

// A trial is all the launches of one kernel.
type trial struct {
	Kernel
	launcher launcher
	starting func(ifKilled Verdict)
}

func (t *trial) run(in input, way Way, opts ...grid.Option) result {
	t.starting(Verdict{Name: t.Name, Way: way, Problem: Crashes, Detail: in.label})
	return t.launcher.launch(t.Kernel, in, way, opts...)
}

func (t *trial) verdict() Verdict {
	// The simulator goes first, to show that the kernel has no race, and so has one right result.
	v := t.agree(t.input(0), Simulated)
	if v.Problem != None {
		return v
	}
	for in := range t.inputs() {
		if v = t.agree(in, compiledWays()...); v.Problem == None {
			continue
		}
		if raced := t.agree(in, Simulated); raced.Problem != None { // then the compiler is not to blame
			return raced
		}
		return v
	}
	if err := t.run(t.input(0), Scalar, grid.RequireCompiled()).err; err != nil {
		v.Uncompiled, _, _ = strings.Cut(err.Error(), "\n")
	}
	return v
}

// agree compares some ways of running with the uncompiled one.
func (t *trial) agree(in input, ways ...Way) Verdict {
	want := t.run(in, Uncompiled)
	if want.err != nil && !in.mayFault {
		return Verdict{Name: t.Name, Way: Uncompiled, Problem: Faults, Detail: fmt.Sprint(in.label, ": ", want.err)}
	}
	for _, way := range ways {
		if problem, detail := t.compare(in, way, t.run(in, way), want); problem != None {
			return Verdict{Name: t.Name, Way: way, Problem: problem, Detail: in.label + ": " + detail}
		}
	}
	return Verdict{Name: t.Name}
}

// inputs yields the valid inputs, and then those at the brink of a fault and just past it.
func (t *trial) inputs() iter.Seq[input] {
	return func(yield func(input) bool) {
		for n := range inputs {
			if !yield(t.input(n)) {
				return
			}
		}
		for _, vary := range slices.Concat(t.variations(t.input(0)), t.variations(t.input(exactInput))) {
			// Compiled code finds the brink, being quick. If it finds the wrong one, the comparison shows that.
			brink := sort.Search(vary.steps, func(n int) bool { return t.run(vary.at(n+1), Vector).err != nil })
			if !yield(vary.at(brink)) || brink < vary.steps && !yield(vary.at(brink+1)) {
				return
			}
		}
	}
}

// A variation makes a valid input worse, step by step.
type variation struct {
	steps int
	at    func(step int) input
}

// variations cuts each buffer short, and moves indices towards its start. The
// compiler drops index checks that it has proved, and a wrong proof shows only there.
func (t *trial) variations(base input) (all []variation) {
	base.mayFault = true
	for i, a := range base.arrays {
		length := len(a.data) / a.elemSize
		all = append(all, variation{length, func(step int) input {
			in := base
			in.label, in.atStart = fmt.Sprintf("%s, with %d elements in %s", in.label, length-step, a.name), false
			in.arrays = slices.Clone(in.arrays)
			in.arrays[i].data = a.data[:(length-step)*a.elemSize]
			return in
		}})
	}
	for _, s := range base.shifts {
		all = append(all, variation{Len(base.config), func(step int) input {
			in := base
			in.label, in.atStart = fmt.Sprintf("%s, with %s = %d", in.label, s.name, -step), true
			*s.field(&in.args) = -step
			return in
		}})
	}
	if slices.Contains(t.Uses, "Victim") {
		threads := Threads(base.config)
		for _, victim := range []int{0, threads * 5 / 8, threads - 1} {
			in := base
			in.label, in.args.Victim = fmt.Sprintf("%s, with Victim = %d", in.label, victim), victim
			all = append(all, variation{0, func(int) input { return in }})
		}
	}
	return all
}
