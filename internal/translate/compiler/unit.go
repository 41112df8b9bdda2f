package compiler

import (
	"fmt"
	"go/build/constraint"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/front"
)

// A unit is one generated Go file and its vector code: the kernels of a package that are built under one condition.
type unit struct {
	*build
	pkg       *packages.Package
	name      front.GeneratedName
	condition condition
	kernels   []*kernel
	operators []*operator
}

// units groups the compiled kernels and the operators by file.
func (b *build) units() []*unit {
	var units []*unit
	unitFor := func(code *uses) *unit {
		name := front.GeneratedName{Tags: code.condition.tags(), Variant: string(code.variant)}
		i := slices.IndexFunc(units, func(u *unit) bool { return u.pkg == code.pkg && u.name == name })
		if i < 0 {
			i = len(units)
			units = append(units, &unit{build: b, pkg: code.pkg, name: name, condition: code.condition})
		}
		return units[i]
	}
	for _, k := range b.kernels {
		if k.Refusal == nil {
			u := unitFor(k.uses)
			u.kernels = append(u.kernels, k)
		}
	}
	for _, o := range b.operators {
		if o.report.Inlined {
			u := unitFor(o.uses)
			u.operators = append(u.operators, o)
		}
	}
	return units
}

func (u *unit) path() string { return filepath.Join(u.pkg.Dir, u.name.GoFile()) }

// suffix keeps the unit's names from those of others, which may be in the same build.
func (u *unit) suffix() string { return u.name.Tags + u.name.Variant }

// backend returns nil where there can be no assembly.
func (u *unit) backend() ir.Backend {
	d := u.directory(u.pkg.Dir)
	// Vector code is in no test file, so among tests alone it would make a command that has no main function.
	isOrdinary := func(f *goFile) bool { return f.variant == ordinary }
	onlyTests := u.pkg.Name == "main" && !slices.ContainsFunc(d.files, isOrdinary)
	if variant(u.name.Variant) == externalTest || d.usesCgo() || onlyTests {
		return nil
	}
	return vector.New(u.pkg.Name, "simt"+u.suffix(), Targets)
}

// line returns a position's file, by its path within the module, and its line. That path is the same in every
// checkout, and pprof finds it from any directory of the module. Another module's file has no such path, and to its
// users the library is another module.
func (u *unit) line(pos token.Pos) (file string, line int) {
	if strings.HasPrefix(u.pkg.PkgPath, front.Module+"/grid/") {
		return "", 0
	}
	at := u.prog.Fset.Position(pos)
	path, err := filepath.Rel(u.pkg.Module.Dir, at.Filename)
	if err != nil || !filepath.IsLocal(path) || strings.HasPrefix(filepath.ToSlash(path), "vendor/") {
		return "", 0
	}
	return filepath.ToSlash(path), at.Line
}

// write returns the unit's files, by path.
func (u *unit) write() (map[string][]byte, error) {
	d, backend := u.directory(u.pkg.Dir), u.backend()
	declares := func(name string) bool { return d.declaring(name, variant(u.name.Variant)) != nil }
	f := emit.NewFile(u.pkg.Types, declares, backend)
	f.Line = u.line
	evidence := newEvidenceWriter(f, u.suffix())
	witnesses := evidence.witnesses
	here := "simtKernels" + u.suffix()
	needed := needs{}
	var entries, checks, functions strings.Builder
	replan := false
	for _, k := range u.kernels {
		w := &kernelWriter{kernel: k, unit: u, file: f, evidenceWriter: evidence}
		k.Refusal = k.try(w.write)
		// The names that its code has turned out to need may limit it to fewer builds.
		replan = replan || k.Refusal != nil || k.uses.condition.tags() != u.name.Tags
		entries.WriteString(w.entry.String())
		checks.WriteString(w.check)
		functions.WriteString(w.functions.String())
		k.uses.addNeedsTo(needed)
	}
	if replan {
		return nil, errReplan
	}
	operators, err := u.writeOperators(f, evidence, here, needed)
	if err != nil {
		return nil, err
	}
	declarations := here + " struct{}\n" + evidence.declarations()
	code := fmt.Sprintf("%s\ntype (\n%s)\n", directive(needsDirective, needed), declarations)
	if u.kernels != nil {
		code += fmt.Sprintf("\nvar _ = %s.Supply[%s](%s)\n", f.Import(ir.Runtime), here, strings.TrimPrefix(entries.String(), ", "))
	}
	code += operators + witnesses.probes.markers() + functions.String()
	if checks.Len() > 0 {
		code += "\n" + outOfDate + witnesses.probes.subjectDeclarations() + checks.String()
	}
	text, err := f.Bytes(slices.Concat(wideInt, wanted, u.condition).forGeneratedCode(), code)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", u.path(), ownFault(err))
	}
	out := map[string][]byte{u.path(): numberLines(u.name.GoFile(), text)}
	if backend != nil {
		more, err := backend.Files()
		if err != nil {
			return nil, fmt.Errorf("%s: %s", u.path(), ownFault(err))
		}
		for end, text := range more {
			out[filepath.Join(u.pkg.Dir, u.name.Stem()+"_"+end)] = restricted(text, slices.Concat(wanted, u.condition, d.presence()))
		}
	}
	return out, nil
}

var buildLine = regexp.MustCompile(`(?m)^//go:build .*$`)

// restricted adds a condition to a file's //go:build line.
func restricted(text []byte, c condition) []byte {
	return buildLine.ReplaceAllFunc(text, func(line []byte) []byte {
		own, _ := constraint.Parse(string(line)) // the back end wrote it
		return []byte("//go:build " + append(condition{own.String()}, c...).forGeneratedCode())
	})
}
