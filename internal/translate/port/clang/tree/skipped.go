package tree

import (
	"slices"

	"github.com/simt/simt/internal/translate/port/clang/dump"
	"github.com/simt/simt/internal/translate/port/cxx"
)

// dropSkippedText drops the comments in the branches of an #if that the dump has no token of.
// It returns the macros by name, taking where it can a definition outside those branches.
func (r *reader) dropSkippedText() map[string]*cxx.Macro {
	used := map[*source][]int{}
	r.Dump.Root.Walk(func(n *dump.Node) bool {
		for _, t := range []dump.Token{n.Begin.Use, n.Begin.Spelling} {
			if s := r.files[t.File]; s != nil && !s.file.Library {
				used[s] = append(used[s], int(t.Offset))
			}
		}
		return true
	})
	skipped := map[*cxx.File][]cxx.Span{}
	for _, s := range r.sources {
		slices.Sort(used[s])
		for _, branch := range s.branches() {
			if i, _ := slices.BinarySearch(used[s], branch.Begin.Offset); i == len(used[s]) || used[s][i] >= branch.End.Offset {
				skipped[s.file] = append(skipped[s.file], branch)
			}
		}
	}
	isSkipped := func(p cxx.Pos) bool {
		return slices.ContainsFunc(skipped[p.File], func(branch cxx.Span) bool { return contains(branch, p) })
	}
	for _, s := range r.sources {
		s.file.Comments = slices.DeleteFunc(s.file.Comments, func(c cxx.Comment) bool { return isSkipped(c.Begin) })
	}
	macros := map[string]*cxx.Macro{}
	for name, definitions := range r.macros.byName {
		for _, m := range definitions {
			if !m.Begin.File.Library && (macros[name] == nil || !isSkipped(m.Begin)) {
				macros[name] = m.Macro
			}
		}
	}
	return macros
}

// branches returns the text of each branch of each #if.
func (s *source) branches() (list []cxx.Span) {
	for _, c := range s.conditionals() {
		list = append(list, c.branches...)
	}
	return list
}
