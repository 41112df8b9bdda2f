package tree

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/port/clang/dump"
	"github.com/simt/simt/internal/translate/port/clang/lex"
	"github.com/simt/simt/internal/translate/port/cxx"
)

// A source is a file, and what its text says.
type source struct {
	file   *cxx.File
	lines  []int       // the offset of each
	tokens []lex.Token // without comments and directives' line ends
}

// open reads a file that clang names. It returns nil for what is no file, such as <scratch space>.
func (r *reader) open(name string) *source {
	if name == "" || strings.HasPrefix(name, "<") {
		return nil
	}
	key := filepath.Clean(name)
	if s, ok := r.sources[key]; ok {
		return s
	}
	text, err := os.ReadFile(name)
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return nil
	}
	shown, isLibrary := r.Describe(key)
	s := &source{file: &cxx.File{Name: shown, Text: string(text), Library: isLibrary}, lines: []int{0}}
	for i, c := range text {
		if c == '\n' || c == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
			s.lines = append(s.lines, i+1)
		}
	}
	all := lex.Split(s.file.Text)
	for _, t := range all {
		if t.Kind != lex.Comment {
			s.tokens = append(s.tokens, t)
			continue
		}
		comment := cxx.Comment{Span: s.span(t.Offset, t.End()), Lines: lex.CommentLines(t.Text), Trailing: !t.First}
		s.file.Comments = append(s.file.Comments, comment)
	}
	r.sources[key], r.sourceOf[s.file] = s, s
	r.readMacros(s)
	return s
}

func (s *source) pos(offset int) cxx.Pos {
	line, _ := slices.BinarySearch(s.lines, offset+1)
	col := offset - s.lines[line-1] + 1
	if line == 1 && strings.HasPrefix(s.file.Text, "\ufeff") {
		col = max(col-len("\ufeff"), 1)
	}
	return cxx.Pos{File: s.file, Offset: offset, Line: line, Col: col}
}

func (s *source) span(begin, end int) cxx.Span { return cxx.Span{Begin: s.pos(begin), End: s.pos(end)} }

func (s *source) splitLines() (lines [][]lex.Token) {
	from := 0
	for i := range s.tokens {
		if i+1 == len(s.tokens) || s.tokens[i+1].First {
			lines, from = append(lines, s.tokens[from:i+1]), i+1
		}
	}
	return lines
}

// directiveOf returns the word after a line's #, or "".
func directiveOf(line []lex.Token) string {
	if len(line) < 2 || line[0].Text != "#" {
		return ""
	}
	return line[1].Text
}

// tokenAt returns the index of the first token at an offset or after it.
func (s *source) tokenAt(offset int) int {
	i, _ := slices.BinarySearchFunc(s.tokens, offset, func(t lex.Token, offset int) int { return t.Offset - offset })
	return i
}

func (r *reader) pos(t dump.Token) cxx.Pos {
	if s := r.files[t.File]; s != nil {
		return s.pos(int(t.Offset))
	}
	return cxx.Pos{}
}

// spelled returns a token's text, or "" if no file has it.
func (r *reader) spelled(t dump.Token) string {
	s := r.files[t.File]
	if s == nil || int(t.Offset+t.Len) > len(s.file.Text) {
		return ""
	}
	return s.file.Text[t.Offset : t.Offset+t.Len]
}

// span returns a node's text. One that the compiler made up has that of the node around it.
func (r *reader) span(n *dump.Node) cxx.Span {
	for n.Parent != nil && r.files[n.Begin.Use.File] == nil {
		n = n.Parent
	}
	begin := r.pos(n.Begin.Use)
	s := r.files[n.End.Use.File]
	if s == nil {
		return cxx.Span{Begin: begin, End: begin}
	}
	end := int(n.End.Use.Offset + n.End.Use.Len)
	if n.End.Use != n.End.Spelling {
		// clang gives only the macro's name, and its arguments belong to the node too.
		if i := s.tokenAt(end); i < len(s.tokens) && s.tokens[i].Text == "(" && len(r.macros.byName[r.spelled(n.End.Use)]) == 0 {
			end = s.tokens[min(lex.Closer(s.tokens, i), len(s.tokens)-1)].End()
		}
	}
	return cxx.Span{Begin: begin, End: s.pos(end)}
}

// tokensOf returns a node's text, with its macros unexpanded.
func (r *reader) tokensOf(n *dump.Node) []lex.Token {
	span := r.span(n)
	s := r.sourceOf[span.Begin.File]
	if s == nil || span.End.File != span.Begin.File || span.End.Offset < span.Begin.Offset {
		return nil
	}
	return s.tokens[s.tokenAt(span.Begin.Offset):s.tokenAt(span.End.Offset)]
}

func (r *reader) isLibrary(n *dump.Node) bool {
	s := r.files[n.Loc.Use.File]
	return s == nil || s.file.Library
}
