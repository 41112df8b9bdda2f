package tree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/port/clang/lex"
	"github.com/simt/simt/internal/translate/port/cxx"
)

// A missing header defines no macro, so an #if may take the wrong branch with no error to show for it. One that tests a
// name which nothing else defines counts as an error: in what contains it, in its branches, and in the macros that they define.

// A conditional is the lines from an #if to its #endif.
type conditional struct {
	lines    [][]lex.Token
	tested   []string
	branches []cxx.Span
}

// doubtConditionals follows spoilNames, since clang has dropped nothing for these errors.
func (r *reader) doubtConditionals() {
	if len(r.Missing) == 0 {
		return
	}
	for _, name := range r.Found {
		r.open(name)
	}
	definitions := map[string]int{}
	for _, define := range r.Defines {
		name, _, _ := strings.Cut(define, "=")
		definitions[name]++
	}
	for _, s := range r.sources {
		for name, n := range definedIn(s.splitLines()) {
			definitions[name] += n
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.sources)) {
		if s := r.sources[path]; !s.file.Library {
			for _, c := range s.conditionals() {
				r.doubt(s, c, definitions)
			}
		}
	}
}

func (r *reader) doubt(s *source, c conditional, definitions map[string]int) {
	inside := definedIn(c.lines)
	// A name that starts with an underscore is the compiler's.
	i := slices.IndexFunc(c.tested, func(name string) bool { return name[0] != '_' && definitions[name] == inside[name] })
	if i < 0 || c.isGuard(s) {
		return
	}
	at := s.pos(c.lines[0][0].Offset)
	e := placedError{[]cxx.Pos{at}, &cxx.Problem{
		Pos:     at,
		Reason:  fmt.Sprintf("this #if tests %s, which a missing header may define (%s)", c.tested[i], strings.Join(r.Missing, ", ")),
		Instead: "give the header's directory with -I, or the macro with -D; if the header does not matter, put an empty file in its place",
	}}
	if len(c.branches) > 1 {
		for _, line := range c.lines {
			e.places = append(e.places, s.pos(line[0].Offset))
		}
	}
	r.errors = append(r.errors, e)
	for name := range inside {
		r.guessed[name] = guessedName{cause: e.problem}
	}
}

// isGuard reports whether c only keeps its text from being read twice.
func (c conditional) isGuard(s *source) bool {
	if directiveOf(c.lines[0]) != "ifndef" || len(c.branches) > 1 || definedIn(c.lines[1:2])[c.tested[0]] == 0 {
		return false
	}
	const bare = 3 // # define NAME
	return len(c.lines[1]) == bare || len(c.lines) > 3 && c.lines[0][0] == s.tokens[0]
}

func (s *source) conditionals() (list []conditional) {
	var open []conditional
	lines := s.splitLines()
	for i, line := range lines {
		directive, here := directiveOf(line), s.pos(line[0].Offset)
		switch {
		case slices.Contains([]string{"if", "ifdef", "ifndef"}, directive):
			open = append(open, conditional{lines: lines[i:]})
		case len(open) == 0 || !slices.Contains([]string{"elif", "elifdef", "elifndef", "else", "endif"}, directive):
			continue
		}
		c := &open[len(open)-1]
		if n := len(c.branches); n > 0 {
			c.branches[n-1].End = here
		}
		if directive == "endif" {
			c.lines = c.lines[:len(c.lines)-len(lines[i+1:])]
			list, open = append(list, *c), open[:len(open)-1]
			continue
		}
		c.branches = append(c.branches, cxx.Span{Begin: here})
		for _, t := range line[2:] {
			if t.Kind == lex.Word && !slices.Contains([]string{"defined", "true", "false", "and", "or", "not"}, t.Text) {
				c.tested = append(c.tested, t.Text)
			}
		}
	}
	return list
}

// definedIn counts the definitions of each macro.
func definedIn(lines [][]lex.Token) map[string]int {
	count := map[string]int{}
	for _, line := range lines {
		if directiveOf(line) == "define" && len(line) > 2 {
			count[line[2].Text]++
		}
	}
	return count
}
