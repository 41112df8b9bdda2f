package srcmap

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/simt/simt/internal/memo"
)

// A Reader finds the files that stacks name. It looks where a file was compiled; then in its own sources,
// under every tail of the name; and last, for a name that -trimpath has cut, in the file's module.
//
// The zero Reader has no sources of its own. One goroutine at a time may use a Reader.
type Reader struct {
	sources []fs.FS
	files   map[string][]*file
}

// NewReader returns a reader that also looks in the given sources.
func NewReader(sources []fs.FS) *Reader { return &Reader{sources: sources} }

// Has reports whether a file can be found.
func (r *Reader) Has(name string) bool { return r.first(name) != nil }

// Line returns a line of a file without its indent, or "" if it cannot be found.
func (r *Reader) Line(name string, number int) string {
	f := r.first(name)
	if f == nil || number < 1 || number > len(f.textLines) {
		return ""
	}
	return strings.TrimSpace(f.textLines[number-1])
}

func (r *Reader) first(name string) *file {
	if files := r.open(name); len(files) > 0 {
		return files[0]
	}
	return nil
}

// open returns the files that may be the named one, the likeliest first.
func (r *Reader) open(name string) []*file {
	files, ok := r.files[name]
	if ok || name == "" {
		return files
	}
	if f := fromProvided(name); f != nil {
		files = append(files, f)
	}
	if f := fromDisk(name); f != nil {
		files = append(files, f)
	}
	for tail, more := name, true; more; _, tail, more = strings.Cut(tail, "/") {
		for _, source := range r.sources {
			if text, err := fs.ReadFile(source, tail); err == nil {
				files = append(files, fromText(string(text)))
			}
		}
	}
	for _, place := range untrim(name) {
		if f := fromDisk(place); f != nil {
			files = append(files, f)
		}
	}
	if r.files == nil {
		r.files = map[string][]*file{}
	}
	r.files[name] = files
	return files
}

// Files are kept for the whole process, since a search makes thousands of devices.
var (
	byPath memo.Table // to *file, which is nil if the path cannot be read
	byText memo.Table // to *file
)

func fromDisk(path string) *file {
	return memo.Get(&byPath, path, func() *file {
		text, err := os.ReadFile(path) //nolint:gosec // the name comes from this program's own line table
		if err != nil {
			return nil
		}
		return fromText(string(text))
	})
}

func fromText(text string) *file {
	return memo.Get(&byText, text, func() *file { return &file{text: text, textLines: strings.Split(text, "\n")} })
}

// A file is parsed only when more than its text is wanted.
type file struct {
	text      string
	textLines []string

	once     sync.Once
	syntax   *ast.File // nil if the text is not Go
	lines    *token.File
	bindings map[string][]binding
	loops    memo.Table // Loop to *Loop
	turns    memo.Table // a function and a line to the result of TakesTurns

	derivations memo.Table // the arguments of Derive to its result
	parting     memo.Table // the offset of a loop to the result of PartsThreads

	cudaOnce sync.Once
	cuda     []*cudaNode // nil if its brackets do not match

	macrosOnce sync.Once
	macros     map[string]string
}

// parse reports whether the file is Go.
func (f *file) parse() bool {
	f.once.Do(func() {
		set := token.NewFileSet()
		if syntax, err := parser.ParseFile(set, "", f.text, parser.SkipObjectResolution); err == nil {
			f.syntax = syntax
			f.lines = set.File(syntax.FileStart)
			f.bindings = bind(syntax)
		}
	})
	return f.syntax != nil
}

func (f *file) line(p token.Pos) int { return f.lines.PositionFor(p, false).Line }

func (f *file) spans(n ast.Node, line int) bool {
	return f.line(n.Pos()) <= line && line <= f.line(n.End()-1)
}
