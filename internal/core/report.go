package core

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"
)

// Error returns the report: what happened, where, why it is wrong, the fix, and how to rerun it.
func (f Finding) Error() string {
	lines := append([]string{f.headline()}, f.siteLines()...)
	for _, part := range [...]struct{ label, text string }{{"", f.Detail}, {"Fix: ", f.Fix}, {"Rerun: ", f.Rerun}} {
		if part.text != "" {
			lines = append(lines, part.label+part.text)
		}
	}
	return strings.Join(lines, "\n")
}

func (f Finding) headline() string {
	var b strings.Builder
	if f.Severity == Warning {
		b.WriteString("warning: ")
	}
	b.WriteString(f.Kind.String())
	if f.Buffer != "" {
		fmt.Fprintf(&b, " on %q", f.Buffer)
		if f.Index != NoIndex {
			fmt.Fprintf(&b, "[%d]%s", f.Index, f.Field)
		}
	}
	if f.Kernel != "" {
		fmt.Fprintf(&b, " in kernel %s", f.Kernel)
	}
	fmt.Fprintf(&b, ": %s", f.Message)
	if f.More > 0 {
		fmt.Fprintf(&b, " (%d more like it)", f.More)
	}
	return b.String()
}

// siteLines returns the sites as the rows of a table.
func (f Finding) siteLines() []string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, s := range f.Sites {
		_, _ = fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", s.Op, f.who(s), s.Position(), s.Source)
		for _, c := range s.Callers {
			_, _ = fmt.Fprintf(w, "  \tcalled from\t%s\t%s\n", c.Position(), c.Source)
		}
	}
	_ = w.Flush() // a Builder cannot fail
	var lines []string
	for line := range strings.Lines(b.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

// shapes returns the least grid and block that hold all the sites in a kernel.
func (f Finding) shapes(kernel string) (grid, block Dim3) {
	grow := func(shape, p Dim3) Dim3 {
		return Dim3{max(shape.X, p.X+1), max(shape.Y, p.Y+1), max(shape.Z, p.Z+1)}
	}
	for _, s := range f.Sites {
		if s.Kernel == kernel {
			grid, block = grow(grid, s.Block), grow(block, s.Thread)
		}
	}
	return grid, block
}

// who names a site's thread, in a report that has already named its kernel.
func (f Finding) who(s Site) string {
	var parts []string
	if s.Stream != 0 {
		parts = append(parts, fmt.Sprint("stream ", s.Stream))
	}
	if s.Kernel != "" && s.Kernel != f.Kernel {
		parts = append(parts, "kernel "+s.Kernel)
	}
	switch {
	case s.Kernel != "":
		// Beside thread (0,21), a plain "thread 21" would read as the same one.
		grid, block := f.shapes(s.Kernel)
		parts = append(parts, "block "+s.Block.PositionIn(grid), "thread "+s.Thread.PositionIn(block))
	case s.Thread.X != 0:
		parts = append(parts, fmt.Sprint("host thread ", s.Thread.X))
	case s.Stream == 0:
		parts = append(parts, "host")
	}
	return strings.Join(parts, ", ")
}

// Position returns the site's line as "sum.go:31", or "" if it has none.
func (s Site) Position() string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(s.File), s.Line)
}

// Position returns the caller's line as "sum.go:31".
func (c Caller) Position() string { return Site{File: c.File, Line: c.Line}.Position() }

// A Source reads the files that sites name, as a srcmap.Reader does.
type Source interface {
	Line(file string, number int) string
	Derive(route []Caller, buffer string, writes bool) Derivation
}

// Quoted returns a copy of f with what source can add: the text of each line that lacks it, and the lines of a fix.
func (f Finding) Quoted(source Source) Finding {
	f.Sites = slices.Clone(f.Sites)
	for i, s := range f.Sites {
		if s.Source == "" {
			f.Sites[i].Source = source.Line(s.File, s.Line)
		}
		f.Sites[i].Callers = slices.Clone(s.Callers)
		for k, c := range s.Callers {
			if c.Source == "" {
				f.Sites[i].Callers[k].Source = source.Line(c.File, c.Line)
			}
		}
	}
	if bad, ok := f.Cause.(badIndex); ok && len(f.Sites) > 0 { //nolint:errorlint // nothing wraps it
		f.Fix, f.Cause = bad.fix(f.Derive(source), f.Sites), nil
	}
	return f
}

// Derive says how the access of f's first site comes by its index.
func (f Finding) Derive(source Source) Derivation {
	s := f.Sites[0]
	return source.Derive(append([]Caller{{File: s.File, Line: s.Line}}, s.Callers...), f.Buffer, s.Op != "load")
}
