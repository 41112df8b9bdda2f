package litmus

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits of a file.
const (
	MaxBytes   = 1 << 16
	maxThreads = 32
)

type parser struct {
	scanner
	Test
	labels []labels // by thread
}

// labels holds a thread's labels, and the branches that await them.
type labels struct {
	defined map[string]int
	used    []labelUse
}

type labelUse struct {
	name   string
	branch int
}

// Parse reads the text of a file. Its error is a [*SyntaxError].
func Parse(file, text string) (*Test, error) {
	p := &parser{scanner: scanner{file: file, line: 1, restLine: 1}}
	if len(text) > MaxBytes {
		p.failAt(1, "the file has more than %d bytes", MaxBytes)
		return nil, p.err
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		p.failAt(1, "the file is in UTF-16: save it as UTF-8")
		return nil, p.err
	}
	p.rest = strings.TrimPrefix(text, "\ufeff")
	p.title()
	assignments := p.initialState()
	p.header()
	p.assign(assignments)
	for !p.at("", "exists", "forall", "~") {
		p.row()
	}
	p.link()
	p.claim()
	if p.err != nil {
		return nil, p.err
	}
	p.Skipped = cmp.Or(p.Skipped, p.namedBarrier())
	return &p.Test, nil
}

func (p *parser) title() {
	if p.next(); !p.at("PTX") {
		p.expected(`"PTX" and the name of the test`)
		return
	}
	end := strings.IndexAny(p.rest+"\n", "\n\"{")
	p.Name, p.rest = strings.TrimSpace(p.rest[:end]), p.rest[end:]
	p.next()
}

// A reference is a cell as a file names it.
type reference struct {
	thread int // its number, or inMemory
	name   string
	line   int
}

type assignment struct {
	reference
	value int64
}

var threadName = regexp.MustCompile(`^P?\d{1,9}$`)

func threadNumber(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(name, "P")) // threadName has matched, or the parse has failed
	return n
}

// atRegister reports whether a thread's name and a colon come next.
func (p *parser) atRegister() bool {
	ahead := p.scanner
	return threadName.MatchString(ahead.next()) && ahead.at(":")
}

func (p *parser) reference() reference {
	r := reference{thread: inMemory, line: p.line}
	if !p.atRegister() {
		r.name = p.locationName()
		return r
	}
	r.thread = threadNumber(p.next())
	p.next()
	r.name = p.name(registerName, "a register, such as r0")
	return r
}

func (p *parser) locationName() string {
	bracket := p.accept("[")
	if registerName.MatchString(p.token) {
		p.failAt(p.line, "%.40s is a register, where a location such as x should be", p.token)
	}
	name := p.name(word, "a location, such as x")
	if bracket {
		p.expect("]", "after the location")
	}
	return name
}

func (p *parser) resolve(r reference) cell {
	if r.thread == inMemory {
		return cell{inMemory, p.memory.index(r.name)}
	}
	i := slices.IndexFunc(p.threads, func(th thread) bool { return th.number == r.thread })
	if i < 0 {
		p.failAt(r.line, "there is no thread P%d", r.thread)
		return cell{inMemory, p.memory.index(r.name)}
	}
	return cell{i, p.threads[i].registers.index(r.name)}
}

func (p *parser) initialState() (all []assignment) {
	p.expect("{", "to open the initial state")
	for !p.at("", "}") {
		if p.accept(";") {
			continue
		}
		r := p.reference()
		if p.accept("@") {
			p.skipProxy("an alias", ";", "}")
			continue
		}
		p.expect("=", "and an initial value")
		all = append(all, assignment{r, p.number("an initial value")})
		if !p.at(";", "}") {
			p.expectedAt(p.lastLine, `";" or "}" after an initial value`)
		}
	}
	p.expect("}", "to close the initial state")
	return all
}

// skipProxy marks the test as one that cannot be run, and moves on to one of some tokens.
func (p *parser) skipProxy(what string, until ...string) {
	p.Skipped = cmp.Or(p.Skipped, what+" on line "+strconv.Itoa(p.lastLine)+": only the generic proxy is simulated")
	for !p.at("") && !p.at(until...) {
		p.next()
	}
}

func (p *parser) assign(all []assignment) {
	given := map[cell]int64{}
	for _, a := range all {
		c, cells := p.resolve(a.reference), &p.memory
		if c.thread != inMemory {
			cells = &p.threads[c.thread].registers
		}
		if v, ok := given[c]; ok && v != a.value {
			p.failAt(a.line, "%s has two initial values, %d and %d", p.cellName(c), v, a.value)
		}
		given[c], cells.initial[c.index] = a.value, a.value
	}
}

func (p *parser) header() {
	for more := true; more; more = p.accept("|") {
		th := thread{number: threadNumber(p.name(threadName, `a thread, such as "P0@cta 0,gpu 0"`))}
		if slices.ContainsFunc(p.threads, func(o thread) bool { return o.number == th.number }) {
			p.failAt(p.lastLine, "there are two threads P%d", th.number)
		}
		p.expect("@", `and the thread's place, as in "P0@cta 0,gpu 0"`)
		th.place.cta = p.coordinate("cta")
		p.expect(",", "after the thread's cta")
		th.place.gpu = p.coordinate("gpu")
		p.threads, p.labels = append(p.threads, th), append(p.labels, labels{defined: map[string]int{}})
		if len(p.threads) > maxThreads {
			p.failAt(p.lastLine, "there are more than %d threads", maxThreads)
		}
	}
	if !p.accept(";") {
		p.expectedAt(p.lastLine, `"|" or ";" after a thread`)
	}
}

// coordinate reads "cta 1" or "cta1".
func (p *parser) coordinate(level string) int {
	if digits, ok := strings.CutPrefix(p.token, level); ok && digits != "" {
		p.token = digits
	} else {
		p.expect(level, "in the thread's place")
	}
	return int(p.number("the number of the " + level))
}

func (p *parser) row() {
	columns := 0
	for more := true; more; more = p.accept("|") {
		if columns == len(p.threads) {
			p.failAt(p.lastLine, `the row has more columns than the test has threads (%d); each row ends with ";"`, len(p.threads))
			return
		}
		p.column(columns)
		columns++
	}
	switch {
	case !p.accept(";"):
		p.expectedAt(p.lastLine, `"|" or ";" after an instruction`)
	case columns < len(p.threads):
		p.failAt(p.lastLine, "the row ends after column %d of %d", columns, len(p.threads))
	}
}

// column reads one thread's part of a row: a label, an instruction, both or neither.
func (p *parser) column(i int) {
	th, labels := &p.threads[i], &p.labels[i]
	if ahead := p.scanner; word.MatchString(ahead.next()) && ahead.at(":") {
		if _, ok := labels.defined[p.token]; ok {
			p.failAt(p.line, "P%d has two labels %.40s", th.number, p.token)
		}
		labels.defined[p.next()] = len(th.code)
		p.next()
	}
	if !p.at("", "|", ";") {
		th.code = append(th.code, p.instruction(th, labels))
	}
}

func (p *parser) link() {
	for i, labels := range p.labels {
		th := &p.threads[i]
		for _, use := range labels.used {
			branch := &th.code[use.branch]
			var ok bool
			if branch.jump, ok = labels.defined[use.name]; !ok {
				p.failAt(branch.line, "P%d has no label %.40s", th.number, use.name)
			}
		}
	}
}
