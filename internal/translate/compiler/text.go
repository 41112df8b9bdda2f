package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/source/fingerprint"
	"github.com/simt/simt/internal/translate/facts"
	"github.com/simt/simt/internal/translate/front"
)

// A usedFile is a file that the program must embed.
type usedFile struct {
	pkg       *packages.Package
	name      string
	all, used []fingerprint.Piece
}

// Check says why a running program could not tell that obj's declaration has changed.
func (u *uses) Check(obj types.Object) error {
	if err := u.checkSource(obj); err != nil {
		return err
	}
	if fn, ok := obj.(*types.Func); ok {
		src := u.prog.Source(fn)
		if src != nil && version.Compare(cmp.Or(src.Pkg.TypesInfo.FileVersions[src.File], "go1.22"), "go1.22") < 0 &&
			keepsLoopVariable(src.Pkg.TypesInfo, src.Decl) {
			return errors.New("it keeps a loop's variable, which all iterations share in a file for a Go before 1.22")
		}
	}
	return nil
}

// checkSource says why a running program would not have the source of obj.
func (u *uses) checkSource(obj types.Object) error {
	pkg := u.prog.Package(obj.Pkg())
	if pkg == nil || fingerprint.IsFixed(pkg.PkgPath) {
		return errors.New("its source is not read")
	}
	file, _ := u.locate(pkg, obj.Pos())
	switch {
	case file == nil:
		return errors.New("a tool makes its source during the build")
	case !file.embeddable:
		return fmt.Errorf("go:embed refuses the file %s, which is a link or has a name that some systems forbid", file.name)
	}
	return u.checkProvides(pkg, file.name)
}

// mayWriteIn reports whether gen may give a package the files that the kernel needs: whether it is in the same module.
func (u *uses) mayWriteIn(pkg *packages.Package) bool {
	if pkg.Dir == u.pkg.Dir || !sameModule(pkg, u.pkg) {
		return pkg.Dir == u.pkg.Dir
	}
	// A link to a directory may lead into another module.
	rel, _ := filepath.Rel(pkg.Module.Dir, pkg.Dir)
	return u.directory(pkg.Dir).target == filepath.Join(u.directory(pkg.Module.Dir).target, rel)
}

// checkProvides says why a package's generated files would not provide a need.
func (u *uses) checkProvides(pkg *packages.Package, need string) error {
	switch {
	case u.mayWriteIn(pkg):
		return nil
	case !u.directory(pkg.Dir).offersHelpers():
		return fmt.Errorf("package %s keeps its source: "+
			"in its own module, add the line //simt:helpers to it and run simt gen", pkg.PkgPath)
	case !slices.Contains(u.offersOf(pkg), need):
		return fmt.Errorf("the generated files of package %s do not vouch for %s: "+
			"run simt gen in its own module", pkg.PkgPath, need)
	}
	return nil
}

// keepsLoopVariable reports whether code can tell that each iteration of a loop has its own variables.
func keepsLoopVariable(info *types.Info, code ast.Node) bool {
	variables := facts.Scan(info, code)
	for n := range ast.Preorder(code) {
		var declared []ast.Expr
		switch n := n.(type) {
		case *ast.RangeStmt:
			declared = []ast.Expr{n.Key, n.Value}
		case *ast.ForStmt:
			if init, ok := n.Init.(*ast.AssignStmt); ok {
				declared = init.Lhs
			}
		}
		for _, e := range declared {
			if id, ok := e.(*ast.Ident); ok && info.Defs[id] != nil {
				if use := variables.Of(info.Defs[id]); use.Addressed || use.Captured {
					return true
				}
			}
		}
	}
	return false
}

func fileAt(pkg *packages.Package, pos token.Pos) *ast.File {
	holds := func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd }
	return pkg.Syntax[slices.IndexFunc(pkg.Syntax, holds)]
}

// locate returns the hand-written file that holds a position, or nil, and the place in it.
func (u *uses) locate(pkg *packages.Package, pos token.Pos) (*goFile, fingerprint.Place) {
	at := u.prog.Fset.PositionFor(pos, false)
	if filepath.Dir(at.Filename) != pkg.Dir {
		at = u.prog.Fset.Position(pos) // cgo has rewritten the file, and its //line comments lead back
	}
	if filepath.Dir(at.Filename) != pkg.Dir {
		return nil, fingerprint.Place{}
	}
	return u.directory(pkg.Dir).file(filepath.Base(at.Filename)), fingerprint.Place{Line: at.Line, Column: at.Column}
}

// useText records the tokens of obj's declaration.
func (u *uses) useText(obj types.Object) {
	u.dependOn(obj)
	u.usePiece(u.prog.Package(obj.Pkg()), obj.Pos())
}

// usePiece records the piece of source that holds a position.
func (u *uses) usePiece(pkg *packages.Package, pos token.Pos) {
	file, place := u.locate(pkg, pos)
	f := u.usedFile(pkg, file.name)
	p := f.all[slices.IndexFunc(f.all, func(p fingerprint.Piece) bool { return tokenAt(p, place) >= 0 })]
	if !slices.ContainsFunc(f.used, func(other fingerprint.Piece) bool { return other.Sum == p.Sum }) {
		f.used = append(f.used, p)
	}
}

// tokenAt returns the index of the first token that is not before a place, or -1 if the place is outside the piece.
func tokenAt(p fingerprint.Piece, place fingerprint.Place) int {
	i, exact := slices.BinarySearchFunc(p.Tokens, place, func(a, b fingerprint.Place) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	if !exact && (i == 0 || i == len(p.Tokens)) {
		return -1
	}
	return i
}

func (u *uses) usedFile(pkg *packages.Package, name string) *usedFile {
	for _, f := range u.files {
		if f.pkg.PkgPath == pkg.PkgPath && f.name == name {
			return f
		}
	}
	// The sums must be of the text that was compiled, even if the file has been saved again since.
	path := filepath.Join(pkg.Dir, name)
	text := u.prog.Text(path)
	if text == nil { // it went through cgo
		var err error
		if text, err = os.ReadFile(path); err != nil {
			u.refuse("%v", err)
		}
	}
	all := fingerprint.Pieces(string(text))
	// The first piece has the file's build constraint. While that stays, the file is in the same builds as generated code.
	f := &usedFile{pkg: pkg, name: name, all: all, used: []fingerprint.Piece{all[0]}}
	u.files = append(u.files, f)
	return f
}

// site returns a position as the index of a piece, among those of all the files, and of one of its tokens.
func (u *uses) site(pos token.Pos) [2]int {
	holds := func(f *front.Func) bool { return f.Decl.Pos() <= pos && pos < f.Decl.End() }
	return u.siteIn(u.inlined[slices.IndexFunc(u.inlined, holds)].Pkg, pos)
}

// siteIn is site for a position whose package is known.
func (u *uses) siteIn(pkg *packages.Package, pos token.Pos) [2]int {
	file, place := u.locate(pkg, pos)
	holder, n := u.usedFile(pkg, file.name), 0
	for _, f := range u.files {
		for _, p := range f.used {
			if i := tokenAt(p, place); f == holder && i >= 0 {
				return [2]int{n, i}
			}
			n++
		}
	}
	panic("no piece holds " + u.prog.Fset.Position(pos).String())
}
