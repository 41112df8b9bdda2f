package compiler

import (
	"go/ast"
	gobuild "go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/front"
)

// A directory is a package's hand-written files, whichever builds they belong to.
// Generated files must suit them all, and only the current build's can be type-checked.
type directory struct {
	path   string
	target string // the path without links
	files  []*goFile
}

// A goFile is one hand-written file.
type goFile struct {
	name       string
	syntax     *ast.File
	condition  condition
	variant    variant
	declares   []string // names, and "Type.Method"
	embeddable bool
}

// A variant says which of a directory's packages some code is in. It is part of a generated file's name.
type variant string

const (
	ordinary     variant = ""
	internalTest variant = "_internal"
	externalTest variant = "_external"
)

func variantOf(fileName, packageName string) variant {
	switch {
	case !strings.HasSuffix(fileName, "_test.go"):
		return ordinary
	case strings.HasSuffix(packageName, "_test"):
		return externalTest
	}
	return internalTest
}

// sharesScope reports whether the declarations of two variants are ever in one package.
func (v variant) sharesScope(other variant) bool {
	return (v == externalTest) == (other == externalTest)
}

func (g *generator) directory(path string) *directory {
	if g.directories[path] == nil {
		g.directories[path] = readDirectory(path)
	}
	return g.directories[path]
}

// readDirectory leaves out what it cannot read, since no build can have that.
func readDirectory(path string) *directory {
	d := &directory{path: path}
	d.target, _ = filepath.EvalSymlinks(path)
	entries, _ := os.ReadDir(path)
	for _, e := range entries {
		name, full := e.Name(), filepath.Join(path, e.Name())
		if filepath.Ext(name) != ".go" || name[0] == '.' || name[0] == '_' || front.IsGenerated(full) {
			continue
		}
		syntax, _ := parser.ParseFile(token.NewFileSet(), full, nil, parser.ParseComments|parser.SkipObjectResolution)
		if syntax == nil || syntax.Name.Name == "" || syntax.Name.Name == "documentation" { // Go ignores that name
			continue
		}
		f := &goFile{
			name:       name,
			syntax:     syntax,
			condition:  conditionOf(name, syntax),
			variant:    variantOf(name, syntax.Name.Name),
			embeddable: e.Type().IsRegular() && module.CheckFilePath(name) == nil, // go:embed's own rule
		}
		for _, decl := range syntax.Decls {
			f.declares = append(f.declares, declaredNames(decl)...)
		}
		if !slices.Contains(f.condition, "ignore") {
			d.files = append(d.files, f)
		}
	}
	d.dropOtherPackages()
	return d
}

// dropOtherPackages drops files such as a tool's, whose constraint keeps them out of every build of the package.
func (d *directory) dropOtherPackages() {
	i := slices.IndexFunc(d.files, func(f *goFile) bool { return len(f.condition) == 0 })
	if i < 0 {
		i = slices.IndexFunc(d.files, func(f *goFile) bool {
			built, _ := gobuild.Default.MatchFile(d.path, f.name)
			return built
		})
	}
	if i >= 0 {
		nameOf := func(f *goFile) string { return strings.TrimSuffix(f.syntax.Name.Name, "_test") }
		name := nameOf(d.files[i])
		d.files = slices.DeleteFunc(d.files, func(f *goFile) bool { return nameOf(f) != name })
	}
}

// declaredNames returns the names that a top-level declaration declares. A method's is "Type.Method".
func declaredNames(d ast.Decl) []string {
	var names []string
	switch d := d.(type) {
	case *ast.FuncDecl:
		if d.Recv != nil && len(d.Recv.List) > 0 {
			for n := range ast.Preorder(d.Recv.List[0].Type) {
				if id, ok := n.(*ast.Ident); ok {
					return []string{id.Name + "." + d.Name.Name}
				}
			}
		}
		return []string{d.Name.Name}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, id := range spec.Names {
					names = append(names, id.Name)
				}
			}
		}
	}
	return names
}

// file returns the file of that name, or nil.
func (d *directory) file(name string) *goFile {
	if i := slices.IndexFunc(d.files, func(f *goFile) bool { return f.name == name }); i >= 0 {
		return d.files[i]
	}
	return nil
}

// declaring returns the files that declare a name where a variant's code is.
func (d *directory) declaring(name string, v variant) []*goFile {
	var files []*goFile
	for _, f := range d.files {
		if f.variant.sharesScope(v) && slices.Contains(f.declares, name) {
			files = append(files, f)
		}
	}
	return files
}

// packageName returns the name in the package clause of a variant's files, or "" if there are none.
func (d *directory) packageName(v variant) string {
	for _, f := range d.files {
		if f.variant.sharesScope(v) {
			return f.syntax.Name.Name
		}
	}
	return ""
}

// presence returns the builds in which the package has a file that is no test. Generated files must bring it
// into no other, where it would be a command that has no main function.
func (d *directory) presence() condition {
	var ways []string
	for _, f := range d.files {
		if f.variant != ordinary {
			continue
		}
		if len(f.condition) == 0 {
			return nil
		}
		ways = append(ways, "("+f.condition.String()+")")
	}
	if ways == nil {
		return nil
	}
	return condition{condition{strings.Join(sortedSet(ways), " || ")}.String()}
}

// offersHelpers reports whether the package lets other modules' kernels inline its functions.
func (d *directory) offersHelpers() bool {
	return slices.ContainsFunc(d.files, func(f *goFile) bool { return f.variant == ordinary && f.has("helpers") })
}

// callsVolatile reports whether any file, a test's too, seems to make a buffer volatile.
func (d *directory) callsVolatile() bool {
	for _, f := range d.files {
		for n := range ast.Preorder(f.syntax) {
			if selector, ok := n.(*ast.SelectorExpr); ok && selector.Sel.Name == op.BufferVolatile.Name() {
				return true
			}
		}
	}
	return false
}

// usesCgo reports whether any build of the package does.
func (d *directory) usesCgo() bool {
	return slices.ContainsFunc(d.files, func(f *goFile) bool { return importsC(f.syntax) })
}

func importsC(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

// has reports whether the file holds the line //simt:directive.
func (f *goFile) has(directive string) bool {
	return slices.ContainsFunc(f.syntax.Comments, func(c *ast.CommentGroup) bool {
		return front.HasDirective(c, directive)
	})
}

// typeParams returns how many type parameters the file's type of that name has. It reports false if
// the file declares no such type that can have methods.
func (f *goFile) typeParams(name string) (int, bool) {
	for _, decl := range f.syntax.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			if t, ok := spec.(*ast.TypeSpec); ok && t.Name.Name == name && !t.Assign.IsValid() {
				return t.TypeParams.NumFields(), true
			}
		}
	}
	return 0, false
}

// predeclaredIn returns the predeclared names that code mentions, other than as fields and labels. Some may be hidden.
func predeclaredIn(code ast.Node) []string {
	var names []string
	other := map[ast.Node]bool{}
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			other[n.Sel] = true
		case *ast.KeyValueExpr:
			key, isName := n.Key.(*ast.Ident)
			other[n.Key] = isName && key.Name != "true" && key.Name != "false"
		case *ast.BranchStmt:
			other[n.Label] = true
		case *ast.LabeledStmt:
			other[n.Label] = true
		case *ast.Field:
			for _, id := range n.Names {
				other[id] = true
			}
		case *ast.Ident:
			if !other[n] && types.Universe.Lookup(n.Name) != nil {
				names = append(names, n.Name)
			}
		}
	}
	return sortedSet(names)
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
