// Package front is the front end that simt gen, vet and cuda share. It loads
// packages whether or not their generated files are current, finds their
// kernels, and resolves each call to an intrinsic or to a function's source.
package front

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// Module is the import path of the library.
const Module = "github.com/simt/simt"

// A Program is a set of packages, with the source of all that they import
// from outside the standard library.
type Program struct {
	Fset *token.FileSet

	// Roots are the packages that the patterns named, in order of ID. With
	// tests, a package is followed by its test variants.
	Roots []*packages.Package

	byTypes  map[*types.Package]*packages.Package
	funcs    map[*types.Func]*Func
	excluded map[string]bool
	texts    *sync.Map
}

// A Config says what to load.
type Config struct {
	Dir   string // where patterns are resolved; empty means the current directory
	Tests bool   // load _test.go files too
	Tags  string // build tags, with commas between

	Platform string // such as "linux/arm64"; empty means the environment's
}

// Packages returns c as go/packages takes it.
func (c Config) Packages(mode packages.LoadMode) *packages.Config {
	config := &packages.Config{Mode: mode, Dir: c.Dir, Tests: c.Tests}
	if c.Tags != "" {
		config.BuildFlags = []string{"-tags=" + c.Tags}
	}
	if goos, goarch, ok := strings.Cut(c.Platform, "/"); ok {
		config.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch)
	}
	return config
}

// Ignored is a Go file that no build includes.
const Ignored = "//go:build ignore\n\npackage ignore\n"

// Load loads the packages that the patterns name, as if simt gen had written
// nothing. Packages that do not type-check are an error.
func Load(c Config, patterns ...string) (*Program, error) {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	overlay, err := hideGenerated(c, patterns)
	if err != nil {
		return nil, err
	}
	p := &Program{
		Fset:     token.NewFileSet(),
		byTypes:  map[*types.Package]*packages.Package{},
		funcs:    map[*types.Func]*Func{},
		excluded: overlay.excluded,
		texts:    &overlay.texts,
	}
	config := c.Packages(packages.LoadAllSyntax | packages.NeedModule | packages.NeedForTest)
	config.Fset, config.Overlay, config.ParseFile = p.Fset, overlay.files, overlay.parse
	roots, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	p.Roots = slices.DeleteFunc(roots, func(r *packages.Package) bool { return r.Name == "main" && strings.HasSuffix(r.ID, ".test") })
	slices.SortFunc(p.Roots, func(a, b *packages.Package) int { return strings.Compare(a.ID, b.ID) })

	var problems []string
	for pkg := range packages.Postorder(p.Roots) {
		if pkg.Module == nil && len(pkg.GoFiles) > 0 && overlay.standard[filepath.Dir(pkg.GoFiles[0])] {
			continue
		}
		for _, e := range pkg.Errors {
			if text := strings.TrimPrefix(e.Error(), "-: "); !slices.Contains(problems, text) {
				problems = append(problems, text)
			}
		}
		p.index(pkg)
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	}
	return p, nil
}

// An overlay is the view of the file system that Load type-checks.
type overlay struct {
	files    map[string][]byte
	standard map[string]bool // directories of the standard library
	excluded map[string]bool // files that build constraints leave out
	texts    sync.Map        // the path of each file that was parsed in full, to its contents
}

// hideGenerated lists the packages, and masks their generated files.
func hideGenerated(c Config, patterns []string) (*overlay, error) {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := packages.Load(c.Packages(mode), patterns...)
	if err != nil {
		// What the go command has said, as that there is no go.mod, comes behind its exit status.
		return nil, errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "err: exit status 1: stderr: ")))
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("no packages match %s", strings.Join(patterns, " "))
	}
	o := &overlay{files: map[string][]byte{}, standard: map[string]bool{}, excluded: map[string]bool{}}
	for pkg := range packages.Postorder(roots) {
		if pkg.Module == nil && !slices.Contains(roots, pkg) {
			o.standard[pkg.Dir] = true
			continue
		}
		for _, file := range pkg.IgnoredFiles {
			o.excluded[file] = true
		}
		entries, _ := os.ReadDir(pkg.Dir) // a missing package is reported by the full load
		for _, e := range entries {
			path := filepath.Join(pkg.Dir, e.Name())
			if filepath.Ext(path) == ".go" && (pkg.Module == nil || pkg.Module.Main) && IsGenerated(path) {
				o.files[path] = []byte(Ignored)
			}
		}
	}
	return o, nil
}

// parse skips what no caller reads: generated code, and the bodies of the
// standard library's functions.
func (o *overlay) parse(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
	if IsGenerated(name) {
		return parser.ParseFile(fset, name, src, parser.PackageClauseOnly)
	}
	if !o.standard[filepath.Dir(name)] {
		o.texts.Store(name, src)
		return parser.ParseFile(fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
	}
	f, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return f, err
	}
	for _, d := range f.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok {
			fn.Body = nil
		}
	}
	return f, nil
}

// Text returns a file as it was when it was loaded, or nil if it was not.
func (p *Program) Text(file string) []byte {
	found, _ := p.texts.Load(file)
	text, _ := found.([]byte)
	return text
}

// Excluded reports whether build constraints leave out a generated file.
func (p *Program) Excluded(file string) bool { return p.excluded[file] }

func (p *Program) index(pkg *packages.Package) {
	p.byTypes[pkg.Types] = pkg
	for _, file := range pkg.Syntax {
		for _, d := range file.Decls {
			if decl, ok := d.(*ast.FuncDecl); ok && decl.Body != nil {
				if obj, ok := pkg.TypesInfo.Defs[decl.Name].(*types.Func); ok {
					p.funcs[obj] = &Func{Obj: obj, Decl: decl, File: file, Pkg: pkg}
				}
			}
		}
	}
}

// A Func is the source of a function or method.
type Func struct {
	Obj  *types.Func // uninstantiated
	Decl *ast.FuncDecl
	File *ast.File
	Pkg  *packages.Package
}

// Source returns the source of fn, or of the generic function that it
// instantiates. It is nil for the standard library, for interface methods and
// for functions without a body.
func (p *Program) Source(fn *types.Func) *Func { return p.funcs[fn.Origin()] }

// Package returns the loaded form of pkg, or nil for the standard library.
func (p *Program) Package(pkg *types.Package) *packages.Package { return p.byTypes[pkg] }

// A Diagnostic is an error about a place in the source.
type Diagnostic struct {
	Pos     token.Position
	Message string
}

// Error gives the place, relative to the current directory if it lies below it, and the message.
func (d *Diagnostic) Error() string {
	file := d.Pos.Filename
	if wd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(wd, file); err == nil && filepath.IsLocal(rel) {
			file = rel
		}
	}
	return fmt.Sprintf("%s:%d: %s", file, d.Pos.Line, d.Message)
}

// Errorf returns a Diagnostic at pos.
func (p *Program) Errorf(pos token.Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{p.Fset.Position(pos), fmt.Sprintf(format, args...)}
}
