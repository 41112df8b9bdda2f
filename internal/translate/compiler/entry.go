package compiler

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A kernelWriter spells one kernel's functions, and its genv1.Kernel.
type kernelWriter struct {
	*kernel
	unit *unit
	file *emit.File
	*evidenceWriter

	functions, entry strings.Builder
	check            string // the variable that holds the witnesses
	sites            []site
}

// A site is a place that a fault may report, and the index of the one that it was called from, plus 1.
type site struct {
	pos  token.Pos
	from int
}

// function names a kernel's code. A pattern for the kernel's Run should find it in a profile, and package core knows
// generated code on a stack by this name and by that of setupMethod.
func (w *kernelWriter) function() string {
	return "simt" + w.unit.suffix() + "_" + w.Kernel.Name() + "_Run"
}

// setupMethod names the method of a generic kernel.
func (w *kernelWriter) setupMethod() string { return "simt" + w.unit.suffix() + "_Run" }

// marker ends the comment of each of a kernel's functions.
func (k *kernel) marker() string { return " compiled form of " + k.Kernel.Name() + "." }

func (w *kernelWriter) write() error {
	w.writeFunctions()
	w.uses.needNamesOf(w.functions.String())
	w.writeCheck()
	w.uses.needNamesOf(w.check)
	w.writeEntry()
	return nil
}

func (w *kernelWriter) writeFunctions() {
	signature := fmt.Sprintf("(%s *%s.Block) func() {\n", w.file.BlockName, w.runtime)
	declare := func(name, receiver, body string) {
		fmt.Fprintf(&w.functions, "\n// %s is the%s\nfunc %s%s%s%s}\n", name, w.marker(), receiver, name, signature, body)
	}
	var cases string
	generic := "panic(\"the kernel is compiled only for other type arguments\")\n"
	for i, f := range w.forms {
		setup := w.file.Kernel(f.ir, w.site)
		w.describe(f, setup.Verdicts)
		hasVectors := slices.ContainsFunc(setup.Verdicts, func(v emit.Verdict) bool { return v.Taken })
		if f.instance != nil && w.forms[len(w.forms)-1].instance == nil && !hasVectors {
			continue // the generic form is as good
		}
		if f.volatile != nil {
			setup.Text = w.file.IfVolatile(f.volatile, f.volatileFields, w.site) + setup.Text
		}
		if p := f.proviso; p != nil {
			setup.Text = w.file.Unless(f.ir, p.Setup, p.Cond, f.wrapping, w.site) + setup.Text
		}
		switch {
		case f.instance != nil:
			name := fmt.Sprint(w.function(), "_", i+1)
			declare(name, "", setup.Text)
			cases += fmt.Sprintf("case *%s:\nreturn %s(%s)\n", w.file.Type(f.instance), name, w.file.BlockName)
		case w.Type.TypeParams() == nil:
			declare(w.function(), "", setup.Text)
			return
		default:
			generic = setup.Text
		}
	}
	recv := w.Run.Obj.Signature().Recv().Type()
	if cases != "" {
		pointer := "*" + strings.TrimPrefix(w.file.Type(recv), "*")
		generic = fmt.Sprintf("switch interface{}((%s)(nil)).(type) {\n%s}\n%s", pointer, cases, generic)
	}
	declare(w.setupMethod(), "("+w.file.Type(recv)+") ", generic)
}

func (w *kernelWriter) site(pos token.Pos, from *ir.Caller) int {
	s := site{pos: pos}
	if from != nil {
		s.from = 1 + w.site(from.Site, from.From)
	}
	if !slices.Contains(w.sites, s) {
		w.sites = append(w.sites, s)
	}
	return slices.Index(w.sites, s)
}

func (w *kernelWriter) checkName() string {
	return "simtUnchanged" + w.unit.suffix() + "_" + w.Kernel.Name()
}

func (w *kernelWriter) writeCheck() {
	if w.uses.witnesses == nil {
		return
	}
	// It is a variable, since Go's compiler gives only its first errors, and checks those before any function's body.
	w.check = fmt.Sprintf("\n// %s checks what has no source, for the%s\n", w.checkName(), w.marker())
	w.check += fmt.Sprintf("var %s = %s\n", w.checkName(), w.facts(w.uses))
}

func (w *kernelWriter) writeEntry() {
	b := &w.entry
	fmt.Fprintf(b, ", %s.Kernel{\nType: %q,\n", w.runtime, w.Kernel.Name())
	if s, ok := w.Type.Underlying().(*types.Struct); ok && s.NumFields() > 0 {
		var names []string
		for f := range s.Fields() {
			names = append(names, f.Name())
		}
		fmt.Fprintf(b, "Fields: %q,\n", strings.Join(names, " "))
	}
	if w.Type.TypeParams() == nil {
		fmt.Fprintf(b, "Layout: %q,\nSetup: %s,\n", typeSum(w.Type), w.function())
	} else {
		fmt.Fprintf(b, "Setup: %s.Generic(%s),\n", w.runtime, w.method(w.setupMethod(), "(*"+w.runtime+".Block) func()"))
	}

	w.writeSources(b, w.uses)
	if w.check != "" {
		fmt.Fprintf(b, "Unchanged: %s,\n", w.checkName())
	}

	var sites []string
	for _, s := range w.sites {
		place := w.uses.site(s.pos)
		sites = append(sites, fmt.Sprintf("{%d, %d, %d}", place[0], place[1], s.from))
	}
	if sites != nil {
		fmt.Fprintf(b, "Sites: %s.Sites{%s},\n", w.runtime, wrapped(sites))
	}
	b.WriteString("}")
}

// pathOf returns a package's import path, or "" for the kernel's own, whose path the program may know by another name.
func (u *uses) pathOf(pkg *packages.Package) string {
	if pkg.PkgPath == u.pkg.PkgPath {
		return ""
	}
	return pkg.PkgPath
}

// addNeedsTo adds what the kernel needs of its module's packages.
func (u *uses) addNeedsTo(all needs) {
	add := func(pkg *packages.Package, list ...string) {
		if path := u.pathOf(pkg); u.mayWriteIn(pkg) {
			all[path] = sortedSet(append(all[path], list...))
		}
	}
	for _, f := range u.files {
		add(f.pkg, f.name)
	}
	for pkg, names := range u.undeclared {
		add(pkg, names...)
	}
}

// wrapped joins the elements of a literal, on several lines if they are long.
func wrapped(elems []string) string {
	const width = 100
	if text := strings.Join(elems, ", "); len(text) <= width {
		return text
	}
	text, line := "\n", ""
	for _, e := range elems {
		if line != "" && len(line)+len(e) > width {
			text += line + "\n"
			line = ""
		}
		line += e + ", "
	}
	return text + line + "\n"
}
