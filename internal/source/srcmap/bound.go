package srcmap

import (
	"regexp"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/memo"
)

var (
	connective = regexp.MustCompile(`&&|\|\|`)
	ordered    = regexp.MustCompile(`^(.*?[^-<>])([<>]=?)([^<>].*)$`)
	lessOne    = regexp.MustCompile(`-\s*1\s*\)*$`)
	loads      = regexp.MustCompile(`\[|\.Load\(`)
)

// bounds returns the comparisons on the way to a's line that limit an index, innermost first, and all the values that its conditions test.
func (a *activation) bounds(index *value) (bounds []core.Bound, tested []*value) {
	parts := index.parts()
	advancing := a.advancing
	a.advancing = map[int]bool{} // what the conditions ask for says nothing of the index
	limits := func(v *value) bool {
		isIndex := func(part *value) bool { return part.varies() && slices.Contains(index.from, part) }
		return (v.varies() && slices.Contains(parts, v)) || slices.ContainsFunc(v.parts(), isIndex)
	}
	for i := a.target; i >= 0; i-- {
		s := a.statements[i]
		skips := !a.holds(i, a.target) && a.holds(s.parent, a.target) && a.leaves(i)
		if !a.hasBody(i) || (!skips && !a.holds(i, a.target)) {
			continue
		}
		// No one term holds a thread back if another can let it through.
		condition := s.condition(a.isGo)
		isLoose := strings.Contains(blankBrackets(condition), map[bool]string{true: "&&", false: "||"}[skips])
		for _, term := range connective.Split(condition, -1) {
			term = balanced(term)
			values := a.resolve(a.expression(term, i)).from
			isData := func(v *value) bool { return loads.MatchString(v.value) && !slices.Contains(parts, v) }
			if s.Kind == Branch && (loads.MatchString(term) || slices.ContainsFunc(values, isData)) {
				continue
			}
			match := ordered.FindStringSubmatch(term)
			if match != nil && a.differsByThread(match[1], i) && a.differsByThread(match[3], i) && s.Kind == Branch {
				continue // as in a triangle, neither is a limit of the data
			}
			switch {
			case isLoose:
			case match != nil && s.Kind == Repeat:
				tested = append(tested, a.resolve(a.expression(match[1], i)).from...) // its limit is not itself bounded by that
			default:
				tested = append(tested, values...)
			}
			if match == nil || (!advancing[i] && !slices.ContainsFunc(values, limits)) {
				continue
			}
			b := core.Bound{Caller: core.Caller{File: a.at.File, Line: s.First, Source: term}, InLoop: s.Kind == Repeat}
			// The limit is on the right, is the same for all threads, and is not the last element already.
			if left := a.resolve(a.expression(match[1], i)); left.varies() && !lessOne.MatchString(match[3]) && !a.differsByThread(match[3], i) {
				switch {
				case match[2] == "<=" && !skips:
					b.Strict = match[1] + "<" + match[3]
				case match[2] == ">" && skips:
					b.Strict = match[1] + ">=" + match[3]
				}
			}
			bounds = append(bounds, b)
		}
	}
	return bounds, tested
}

func (a *activation) differsByThread(text string, statement int) bool {
	return a.resolve(a.expression(text, statement)).differsByThread()
}

// PartsThreads reports whether the condition of a loop depends on the thread's numbers, as far as its own function shows.
func (r *Reader) PartsThreads(loop Statement) bool {
	f := r.first(loop.File)
	if f == nil {
		return false
	}
	return memo.Get(&f.parting, loop.offset, func() bool {
		a := newActivation(f, core.Caller{File: loop.File, Line: loop.First})
		i := slices.IndexFunc(a.statements, func(s outlined) bool { return s.offset == loop.offset })
		return i >= 0 && a.differsByThread(loop.condition(a.isGo), i)
	})
}

// condition returns that of a loop or of a branch, on one line.
func (s Statement) condition(isGo bool) string {
	clauses := s.clauses(isGo)
	text := clauses[len(clauses)-1]
	if s.Kind == Repeat && len(clauses) > 1 {
		text = clauses[1]
	}
	return strings.Join(strings.Fields(text), " ")
}

// balanced returns a term of a condition without the parentheses that belong to more than the term, or that only enclose it.
func balanced(term string) string {
	for {
		term = strings.TrimSpace(term)
		switch open := strings.Count(term, "(") - strings.Count(term, ")"); {
		case open > 0 && term[0] == '(':
			term = term[1:]
		case open < 0 && term[len(term)-1] == ')':
			term = term[:len(term)-1]
		case strings.ReplaceAll(blankBrackets(term), " ", "") == "()":
			term = term[1 : len(term)-1]
		default:
			return term
		}
	}
}

// unbounded returns the variables of an index that differ between threads, and that have no part in any of some tested values.
func unbounded(index *value, tested []*value) (names []string) {
	const mostNames = 2
	isTested := func(v *value) bool { return v.differsByThread() && slices.Contains(tested, v) }
	open := slices.Clone(index.from)
	for i := 0; i < len(open); i++ {
		v := open[i]
		if !v.differsByThread() || slices.ContainsFunc(tested, func(t *value) bool { return slices.Contains(t.parts(), v) }) {
			continue
		}
		for _, part := range v.from {
			if !slices.Contains(open, part) && (!part.isPosition() || v.isPointer || v.isArgument) {
				open = append(open, part)
			}
		}
		if v.isPointer || v.isArgument || slices.Contains(names, v.variable) || slices.ContainsFunc(v.parts(), isTested) {
			continue
		}
		// A variable that is made straight from the thread's numbers is the one that a guard most often tests.
		switch {
		case v.isPosition() && strings.Contains(index.value, v.variable+"()"):
			names = append(names, v.variable+"()")
		case slices.ContainsFunc(v.from, (*value).isThreadNumber):
			names = slices.Insert(names, 0, v.variable)
		default:
			names = append(names, v.variable)
		}
	}
	names = slices.Compact(names)
	return names[:min(len(names), mostNames)]
}

var (
	halving = regexp.MustCompile(`(\w+)\s*(?:>>=\s*1|/=\s*2|=\s*\w+\s*(?:>>\s*1|/\s*2))\b[^;]*$`)
	sum     = regexp.MustCompile(`^([\w.]+(?:\(\))?)\s*\+\s*([\w.]+(?:\(\))?)$`)
)

// treeGuard returns the guard that an index lacks, as for [core.Derivation].
func (a *activation) treeGuard(index *value, bounds []core.Bound) string {
	for i, s := range a.statements {
		step := halving.FindStringSubmatch(s.Head)
		if s.Kind != Repeat || step == nil || !a.holds(i, a.target) {
			continue
		}
		for _, text := range splitOutside(index.value, ",") {
			terms := sum.FindStringSubmatch(text)
			if terms == nil || !slices.Contains(terms[1:], step[1]) {
				continue
			}
			own := terms[2-slices.Index(terms[1:], step[1])]
			isGuard := func(b core.Bound) bool {
				bare := strings.ReplaceAll(b.Source, " ", "")
				return slices.Contains([]string{own + "<" + step[1], step[1] + ">" + own, own + ">=" + step[1]}, bare)
			}
			if !slices.ContainsFunc(bounds, isGuard) && a.differsByThread(own, a.target) {
				return own + " < " + step[1]
			}
		}
	}
	return ""
}
