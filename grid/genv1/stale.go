package genv1

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/simt/simt/grid/genv1/helpers"
	"github.com/simt/simt/internal/source/fingerprint"
)

// Generated code names the types below in place of Go's own, which its package may hide.

// Files are the files that hold what a kernel was compiled from.
type Files []File

// Undeclared lists what packages must not come to declare, by import path, with spaces between.
// Here and in a File, the empty path is that of the kernel's package.
type Undeclared map[string]string

// Facts says of each statement about this build whether it holds.
type Facts = helpers.Facts

// Text is the contents of a file.
type Text = helpers.Text

// A File lists the pieces that one file must still have.
type File struct {
	importPath, name string
	sums             string // with spaces between
	read             func(helpers.Source) (Text, bool)
}

// Needs returns a File. read is the method that gives its text, on an interface I that has no other.
func Needs[I any](importPath, name string, read func(I) Text, sums string) File {
	return File{importPath, name, sums, func(s helpers.Source) (Text, bool) {
		offer, ok := s.(I)
		if !ok {
			return "", false
		}
		return read(offer), true
	}}
}

// TypeSum returns the fingerprint of a type.
func TypeSum[T any]() string { return typeSum(reflect.TypeFor[T]()) }

// TypeSumOf returns the fingerprint of a value's type.
func TypeSumOf(value any) string { return typeSum(reflect.TypeOf(value)) }

// TypeSumAt returns the fingerprint of a variable's type.
func TypeSumAt[T any](*T) string { return TypeSum[T]() }

func typeSum(t reflect.Type) string { return fingerprint.Sum(fingerprint.Describe(t)) }

// Has reports whether the type T has the methods of the interface I.
func Has[T, I any]() bool { return helpers.Has[T, I]() }

// A piece is a part of the program's source, and the path of its file.
type piece struct {
	fingerprint.Piece
	file string

	// ownsLines says that the program's tables give its lines as they are, and to no other piece.
	ownsLines bool
}

// changed is the error of stale code. It says what has changed.
type changed string

func (what changed) Error() string {
	return fmt.Sprintf(`its source has changed since "simt gen" ran (%s): run "go generate"`, string(what))
}

// verify checks all that the kernel's code takes for granted, and returns the pieces of its Files.
func (e *entry) verify() (pieces []piece, err error) {
	defer func() {
		// Asking whether min is Go's own calls the package's min, if it now has one.
		if recover() != nil {
			err = changed("a predeclared name")
		}
	}()
	for _, f := range e.Files {
		present := e.piecesOf(f)
		for sum := range strings.FieldsSeq(f.sums) {
			p, ok := present[sum]
			if !ok {
				return nil, changed(path.Join(f.importPath, f.name))
			}
			pieces = append(pieces, p)
		}
	}
	for _, importPath := range slices.Sorted(maps.Keys(e.Undeclared)) {
		undeclared := Facts{}
		for _, offer := range helpers.Offers(cmp.Or(importPath, e.importPath)) {
			maps.Copy(undeclared, offer.Undeclared())
		}
		for name := range strings.FieldsSeq(e.Undeclared[importPath]) {
			if !undeclared[name] {
				return nil, changed("the meaning of " + name)
			}
		}
	}
	for _, what := range slices.Sorted(maps.Keys(e.Unchanged)) {
		if !e.Unchanged[what] {
			return nil, changed(what)
		}
	}
	return pieces, nil
}

var scanned sync.Map // an import path and a file's name, to the result of piecesOf; many kernels share a file

// piecesOf returns the pieces that a file has in this build, by their sums. It is nil if the program lacks the file.
func (e *entry) piecesOf(f File) map[string]piece {
	importPath := cmp.Or(f.importPath, e.importPath)
	key := [2]string{importPath, f.name}
	if pieces, ok := scanned.Load(key); ok {
		return pieces.(map[string]piece)
	}
	for _, offer := range helpers.Offers(importPath) {
		if text, ok := f.read(offer.Source); ok {
			pieces := map[string]piece{}
			all := fingerprint.Pieces(string(text))
			isRenumbered := strings.Contains(string(text), "//line ") || strings.Contains(string(text), "/*line ")
			for i, p := range all {
				isApart := (i == 0 || endsAbove(all[i-1], p)) && (i+1 == len(all) || endsAbove(p, all[i+1]))
				pieces[p.Sum] = piece{p, path.Join(offer.Dir, f.name), isApart && !isRenumbered}
			}
			scanned.Store(key, pieces)
			return pieces
		}
	}
	return nil
}

func endsAbove(a, b fingerprint.Piece) bool { return a.Tokens[len(a.Tokens)-1].Line < b.Tokens[0].Line }
