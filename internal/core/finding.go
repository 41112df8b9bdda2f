package core

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Kind mirrors grid.Kind, which documents the values.
type Kind uint8

// The kinds of finding.
const (
	BadLaunch Kind = iota + 1
	BadArgument
	OutOfMemory
	OutOfBounds
	UseAfterFree
	WrongDevice
	Misaligned
	BadShared
	BadMask
	Unsupported
	Assertion
	Panic
	NoProgress
	Canceled
)

var kindNames = [...]string{
	BadLaunch:    "bad launch",
	BadArgument:  "bad argument",
	OutOfMemory:  "out of memory",
	OutOfBounds:  "out of bounds",
	UseAfterFree: "use after free",
	WrongDevice:  "wrong device",
	Misaligned:   "misaligned address",
	BadShared:    "bad shared memory",
	BadMask:      "bad warp mask",
	Unsupported:  "unsupported operation",
	Assertion:    "assertion failed",
	Panic:        "panic",
	NoProgress:   "no progress",
	Canceled:     "canceled",
}

func (k Kind) String() string {
	if k == 0 || int(k) >= len(kindNames) {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return kindNames[k]
}

// Severity mirrors grid.Severity.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
)

// Site mirrors grid.Site.
type Site struct {
	Op            string
	Kernel        string // empty for the host
	Block, Thread Dim3
	File          string
	Line          int
}

// Finding mirrors grid.Finding.
type Finding struct {
	Kind     Kind
	Severity Severity
	Kernel   string
	Buffer   string
	Index    int // NoIndex if no one element is meant
	Message  string
	Sites    []Site
	Fix      string
	Cause    error
}

// NoIndex is the Index of a finding about no one element.
const NoIndex = -1 << 63

// Errorf makes an Error finding.
func Errorf(k Kind, format string, args ...any) Finding {
	return Finding{Kind: k, Index: NoIndex, Message: fmt.Sprintf(format, args...)}
}

// AsFinding returns the first finding in err, or wraps an error that holds none.
func AsFinding(err error) Finding {
	var f Finding
	if !errors.As(err, &f) {
		f = Errorf(BadArgument, "%v", err)
		f.Cause = err
	}
	return f
}

// OnBuffer names the buffer that err is about.
func OnBuffer(name string, err error) Finding {
	f := AsFinding(err)
	f.Buffer = name
	return f
}

func (f Finding) Unwrap() error { return f.Cause }

func (f Finding) Error() string {
	var b strings.Builder
	b.WriteString(f.Kind.String())
	if f.Buffer != "" {
		fmt.Fprintf(&b, " on %q", f.Buffer)
		if f.Index != NoIndex {
			fmt.Fprintf(&b, "[%d]", f.Index)
		}
	}
	if f.Kernel != "" {
		fmt.Fprintf(&b, " in kernel %s", f.Kernel)
	}
	fmt.Fprintf(&b, ": %s", f.Message)
	for _, s := range f.Sites {
		who := "host"
		if s.Kernel != "" {
			who = fmt.Sprintf("block %s, thread %s", s.Block.Position(), s.Thread.Position())
		}
		fmt.Fprintf(&b, "\n  %s  %s", s.Op, who)
		if s.File != "" {
			fmt.Fprintf(&b, "  %s:%d", filepath.Base(s.File), s.Line)
		}
	}
	if f.Fix != "" {
		fmt.Fprintf(&b, "\nFix: %s", f.Fix)
	}
	return b.String()
}

// Findings is several findings as one error.
type Findings []Finding

func (fs Findings) Error() string { return errors.Join(fs.Unwrap()...).Error() }

func (fs Findings) Unwrap() []error {
	errs := make([]error, len(fs))
	for i, f := range fs {
		errs[i] = f
	}
	return errs
}
