package srcmap

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/memo"
)

// Derive follows the index of an access back through the text of its function, and of the callers that pass it.
// route begins with the access's line. buffer is the name of its memory, which may well be that of its array too.
//
// It goes by names alone, and expands hardly a macro. So it is only for advice.
func (r *Reader) Derive(route []core.Caller, buffer string, writes bool) core.Derivation {
	var files []*file
	key := fmt.Sprintf("%q %v", buffer, writes)
	for _, at := range route {
		f := r.first(at.File)
		if f == nil {
			break
		}
		files, key = append(files, f), fmt.Sprintf("%s %p %q %d", key, f, at.File, at.Line)
	}
	if files == nil {
		return core.Derivation{}
	}
	return memo.Get(&files[0].derivations, key, func() core.Derivation { return derive(files, route, buffer, writes) })
}

func derive(files []*file, route []core.Caller, buffer string, writes bool) core.Derivation {
	var callee, first *activation
	for i, f := range files {
		a := newActivation(f, route[i])
		if a.target < 0 {
			break
		}
		if callee != nil {
			callee.calledFrom(a)
		} else {
			first = a
		}
		callee = a
	}
	if first == nil {
		return core.Derivation{}
	}
	index := first.indexValue(buffer, writes)
	parts := index.parts()
	d := core.Derivation{Steps: stepsOf(parts)}
	d.FollowsLinks = first.followsLinks(index)
	var tested []*value
	for a := first; a != nil; a = a.caller {
		bounds, values := a.bounds(index)
		d.Bounds, tested = append(d.Bounds, bounds...), append(tested, values...)
	}
	d.Unbounded, d.TreeGuard = unbounded(index, tested), first.treeGuard(index, d.Bounds)
	return d
}

// A value is that of an assignment, an argument or an index; or else a number of the thread's, which has no line.
type value struct {
	assignment
	at         core.Caller
	statement  int
	from       []*value // what it is computed from
	resolved   bool
	isArgument bool
}

var threadNumber = regexp.MustCompile(`(?i)threadIdx|\.Global[XYZ]$|\.Lane$|rank$|laneid`)

func (v *value) isPosition() bool { return v.at.Line == 0 }

func (v *value) isThreadNumber() bool { return v.isPosition() && threadNumber.MatchString(v.variable) }

// parts returns v and all that it is computed from, the nearest first.
func (v *value) parts() []*value {
	all := []*value{v}
	for i := 0; i < len(all); i++ {
		for _, part := range all[i].from {
			if !slices.Contains(all, part) {
				all = append(all, part)
			}
		}
	}
	return all
}

func (v *value) differsByThread() bool {
	return slices.ContainsFunc(v.parts(), (*value).isThreadNumber)
}

// varies reports whether v is not the same in every thread and round.
func (v *value) varies() bool {
	return slices.ContainsFunc(v.parts(), func(part *value) bool { return part.isPosition() || part.updates })
}

// An activation is a function that has come to a line.
type activation struct {
	outline
	at     core.Caller
	isGo   bool
	target int      // the last statement that begins on the line, or spans it
	text   string   // of all such
	arrays []string // that the access may be to
	macros map[string]string

	values    []*value // of its assignments, in the order of the text
	positions map[string]*value
	advancing map[int]bool // the loops in which a value that has been asked for moves on
	caller    *activation
	arguments []*value
}

func newActivation(f *file, at core.Caller) *activation {
	a := &activation{at: at, isGo: strings.HasSuffix(at.File, ".go"), target: -1, positions: map[string]*value{}, advancing: map[int]bool{}}
	if a.outline = f.outline(at.Line, a.isGo); !a.isGo {
		a.macros = f.cudaMacros()
	}
	for i, s := range a.statements {
		clauses := s.clauses(a.isGo)
		if s.First <= at.Line && at.Line <= s.First+strings.Count(s.Head, "\n") {
			a.target, a.text = i, a.text+strings.Join(clauses, ";")+";"
		}
		for _, clause := range clauses {
			for _, set := range assignmentsIn(clause, a.isGo) {
				a.values = append(a.values, &value{assignment: set, at: core.Caller{File: at.File, Line: s.First, Source: set.value}, statement: i})
			}
		}
	}
	return a
}

// calledFrom gives a's parameters the arguments of a call.
func (a *activation) calledFrom(caller *activation) {
	a.caller, caller.positions = caller, a.positions
	arguments := slices.Repeat([]string{caller.text}, len(a.parameters)) // a literal's call has another name
	call := regexp.MustCompile(`\b` + regexp.QuoteMeta(a.name) + `(?:<[^()]*>|\[[^()]*\])?\s*\(`)
	if at := call.FindStringIndex(caller.text); at != nil && a.name != "" {
		inside, _ := bracketed(caller.text[at[1]-1:])
		arguments = splitOutside(inside, ",")
	}
	for i, text := range arguments[:min(len(arguments), len(a.parameters))] {
		argument := caller.expression(text, caller.target)
		argument.variable, argument.isArgument = a.parameters[i], true
		a.arguments = append(a.arguments, argument)
	}
}

// expression returns the value of some text in a statement. What it is computed from is still to be resolved.
func (a *activation) expression(text string, statement int) *value {
	return &value{assignment: assignment{value: text}, at: core.Caller{File: a.at.File, Line: a.at.Line, Source: text}, statement: statement}
}

// indexValue returns the value of the line's subscripts that may be meant, with their arrays, which may be pointers that have moved.
func (a *activation) indexValue(buffer string, writes bool) *value {
	subscripts := cudaSubscripts(a.text)
	if a.isGo {
		subscripts = goSubscripts(a.text)
	}
	subscripts = slices.DeleteFunc(subscripts, func(s subscript) bool { return (writes && !s.writes) || (!writes && !s.reads) })
	isOther := func(s subscript) bool { return s.array != buffer && !strings.HasSuffix(s.array, "."+buffer) }
	if named := slices.DeleteFunc(slices.Clone(subscripts), isOther); len(named) > 0 {
		subscripts = named
	}
	var indices, arrays []string
	for _, s := range subscripts {
		indices, arrays = append(indices, s.index), append(arrays, s.array)
	}
	if len(subscripts) == 0 {
		indices = []string{a.text} // it goes through a pointer, or a macro
	}
	a.arrays = arrays
	index := a.resolve(a.expression(strings.Join(indices, ","), a.target))
	for _, array := range a.resolve(a.expression(strings.Join(arrays, ","), a.target)).from {
		array.isPointer, index.from = true, append(index.from, array)
	}
	return index
}

// resolve finds what v is computed from, and returns v.
func (a *activation) resolve(v *value) *value {
	if v.resolved {
		return v
	}
	v.resolved = true
	for _, word := range a.namesIn(v.value) {
		if !position.MatchString(word + "(") {
			v.from = append(v.from, a.valuesOf(word, v)...)
			continue
		}
		if a.positions[word] == nil {
			a.positions[word] = &value{assignment: assignment{variable: word}, resolved: true}
		}
		v.from = append(v.from, a.positions[word])
	}
	return v
}

// namesIn returns those of some text. A macro that is made of the thread's numbers stands for those.
func (a *activation) namesIn(text string) (names []string) {
	for _, word := range name.FindAllString(text, -1) {
		if macro := a.macros[word]; position.MatchString(macro) {
			names = append(names, name.FindAllString(macro, -1)...)
		} else {
			names = append(names, word)
		}
	}
	return names
}

// valuesOf returns the values that a variable may have where another is computed.
func (a *activation) valuesOf(word string, user *value) (all []*value) {
	isMeant := func(v *value) bool { return v.variable == word || strings.HasPrefix(word, v.variable+".") }
	next := slices.Index(a.values, user)
	if next < 0 {
		next = len(a.values)
		for next > 0 && a.values[next-1].statement >= user.statement+int(core.Truth(a.hasBody(user.statement))) {
			next--
		}
	}
	set := -1 // the statement that has surely given it a value
	for _, v := range slices.Backward(a.values[:next]) {
		isSure := a.holds(v.statement, user.statement) || (!a.hasBody(v.statement) && a.holds(a.statements[v.statement].parent, user.statement))
		if !isMeant(v) || (v.declares && !isSure) {
			continue
		}
		if all = append(all, a.resolve(v)); isSure && !v.updates {
			set = v.statement
			break
		}
	}
	// A loop that has begun since then brings the values of its last round.
	for loop := set + 1; loop <= user.statement; loop++ {
		for _, v := range a.values {
			if a.statements[loop].Kind == Repeat && a.holds(loop, user.statement) && a.holds(loop, v.statement) && isMeant(v) && !v.declares {
				all, a.advancing[loop] = append(all, a.resolve(v)), true
			}
		}
	}
	if i := slices.IndexFunc(a.arguments, isMeant); set < 0 && i >= 0 {
		all = append(all, a.caller.resolve(a.arguments[i]))
	}
	return all
}

// bareLoad matches a load that is all of a value, but for a conversion.
var bareLoad = regexp.MustCompile(`^(?:\w+\()?([\w.]+?)(?:\[.*\]|\.Load\(.*\))\)?$`)

// followsLinks answers for [core.Derivation].
func (a *activation) followsLinks(index *value) bool {
	loop := a.loopOf(a.target)
	return loop >= 0 && slices.ContainsFunc(index.parts(), func(v *value) bool {
		load := bareLoad.FindStringSubmatch(v.value)
		// It is computed from its own last value, since that says where the next is.
		return load != nil && slices.Contains(a.values, v) && slices.Contains(a.arrays, load[1]) && a.loopOf(v.statement) == loop &&
			slices.ContainsFunc(v.from, func(part *value) bool { return slices.Contains(part.parts(), v) })
	})
}

// loopOf returns the innermost loop that is a statement or is around it, or -1.
func (o *outline) loopOf(statement int) int {
	for statement >= 0 && o.statements[statement].Kind != Repeat {
		statement = o.statements[statement].parent
	}
	return statement
}

func (o *outline) hasBody(statement int) bool {
	kind := o.statements[statement].Kind
	return kind == Repeat || kind == Branch
}

// moved matches a pointer or a view that begins elsewhere than the one that it is made from.
var moved = regexp.MustCompile(`\+|\.(?:Offset|Slice|Row)\(`)

// stepsOf returns the lines of the parts of an index. Those where it begins come first.
func stepsOf(parts []*value) (steps []core.Caller) {
	const passesOn = 4
	rank := func(v *value) int {
		isBlockNumber := func(part *value) bool { return part.isPosition() && !part.isThreadNumber() }
		switch {
		case slices.ContainsFunc(v.from, isBlockNumber):
			return 0
		case v.isPointer && !v.varies() && moved.MatchString(v.value):
			return 1
		case (v.isArgument || v.isPointer) && !v.varies():
			return passesOn
		case slices.ContainsFunc(v.from, (*value).isThreadNumber):
			return 2
		case !v.updates && name.FindString(v.at.Source) == v.at.Source:
			return passesOn
		case len(v.from) == 0 && !v.updates:
			return 1
		}
		return 3
	}
	for _, v := range slices.SortedStableFunc(slices.Values(parts), func(a, b *value) int { return rank(a) - rank(b) }) {
		if !v.isPosition() && rank(v) < passesOn {
			steps = append(steps, v.at)
		}
	}
	if len(steps) > 0 {
		return steps
	}
	// It is passed on as it is, from the outermost caller that has it.
	last := parts[0]
	for _, v := range parts {
		if v.isArgument && !v.isPointer {
			last = v
		}
	}
	return []core.Caller{last.at}
}
