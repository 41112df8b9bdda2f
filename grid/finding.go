package grid

import (
	"errors"

	"github.com/simt/simt/internal/core"
)

// A Kind is a class of finding. It is also an error, so that
// errors.Is(err, grid.OutOfBounds) asks whether err holds such a finding.
type Kind uint8

// The kinds of finding.
const (
	BadLaunch    = Kind(core.BadLaunch)    // a Config that the card refuses, or a nil kernel
	BadArgument  = Kind(core.BadArgument)  // any other call that cannot be carried out
	OutOfMemory  = Kind(core.OutOfMemory)  // an allocation past the device's limit
	OutOfBounds  = Kind(core.OutOfBounds)  // an index outside a buffer
	UseAfterFree = Kind(core.UseAfterFree) // an access to freed memory
	WrongDevice  = Kind(core.WrongDevice)  // another device's buffer or event
	Misaligned   = Kind(core.Misaligned)   // a view or an atomic at an address that its type cannot have
	BadShared    = Kind(core.BadShared)    // too much shared memory, or one name for two arrays
	BadMask      = Kind(core.BadMask)      // a warp call's mask does not fit its lanes
	Unsupported  = Kind(core.Unsupported)  // an operation that the card lacks
	Assertion    = Kind(core.Assertion)    // Thread.Assert failed
	Panic        = Kind(core.Panic)        // a kernel panicked or called runtime.Goexit
	NoProgress   = Kind(core.NoProgress)   // threads wait for what cannot happen
	Canceled     = Kind(core.Canceled)     // a context or Close stopped the work
)

func (k Kind) String() string { return core.Kind(k).String() }
func (k Kind) Error() string  { return k.String() }

// A Severity says whether a finding fails a launch.
type Severity uint8

// The severities.
const (
	Error   = Severity(core.Error)
	Warning = Severity(core.Warning)
)

func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// A Site is one thread's part in a finding.
type Site struct {
	Op            string // what it did: "load", "SyncThreads"
	Kernel        string // empty for the host
	Block, Thread Dim3
	File          string
	Line          int
}

// A Finding is something wrong with a kernel or its use. Every error of the
// library is one, or joins several: get at it with errors.As.
type Finding struct {
	Kind     Kind
	Severity Severity
	Kernel   string
	Buffer   string // the name of the memory concerned, if any
	Index    int    // the element, or math.MinInt if no one element is meant
	Message  string
	Sites    []Site
	Fix      string
	Cause    error // a kernel's panic value or the context's error, if any
}

func (f Finding) Error() string { return f.core().Error() }

// Unwrap returns f.Cause.
func (f Finding) Unwrap() error { return f.Cause }

// Is reports whether target is f's Kind.
func (f Finding) Is(target error) bool { return target == f.Kind }

func (f Finding) core() core.Finding {
	c := core.Finding{
		Kind: core.Kind(f.Kind), Severity: core.Severity(f.Severity), Kernel: f.Kernel,
		Buffer: f.Buffer, Index: f.Index, Message: f.Message, Fix: f.Fix, Cause: f.Cause,
	}
	for _, s := range f.Sites {
		c.Sites = append(c.Sites, core.Site{Op: s.Op, Kernel: s.Kernel, Block: core.Dim3(s.Block), Thread: core.Dim3(s.Thread), File: s.File, Line: s.Line})
	}
	return c
}

func exportOne(c core.Finding) Finding {
	f := Finding{
		Kind: Kind(c.Kind), Severity: Severity(c.Severity), Kernel: c.Kernel,
		Buffer: c.Buffer, Index: c.Index, Message: c.Message, Fix: c.Fix, Cause: c.Cause,
	}
	for _, s := range c.Sites {
		f.Sites = append(f.Sites, Site{Op: s.Op, Kernel: s.Kernel, Block: Dim3(s.Block), Thread: Dim3(s.Thread), File: s.File, Line: s.Line})
	}
	return f
}

func exportAll(cs core.Findings) []Finding {
	var fs []Finding
	for _, c := range cs {
		fs = append(fs, exportOne(c))
	}
	return fs
}

// export turns an engine's error into its public form.
func export(err error) error {
	switch e := err.(type) { //nolint:errorlint // engines do not wrap findings
	case core.Finding:
		return exportOne(e)
	case core.Findings:
		errs := e.Unwrap()
		for i := range errs {
			errs[i] = export(errs[i])
		}
		if len(errs) == 1 {
			return errs[0]
		}
		return errors.Join(errs...)
	}
	return err
}

// must panics with an error, for calls that cannot return one.
func must(err error) {
	if err != nil {
		panic(export(err))
	}
}

func refused(p any) (core.Finding, bool) {
	f, ok := p.(Finding)
	return f.core(), ok
}

func init() { core.Export = export }
