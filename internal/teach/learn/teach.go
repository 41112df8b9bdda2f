package learn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/profile"
)

// Options vary a lesson. The zero value picks the card and the seed that show it best.
type Options struct {
	Arch  grid.Arch
	Seed  *uint64
	HTML  string // a file for the trace of the run that goes wrong
	Fixed bool   // trace the fix instead
}

// Teach writes the lesson. It fails if the fix does not pass.
func (l *Lesson) Teach(w io.Writer, o Options) error {
	o.Arch = cmp.Or(o.Arch, l.arch)
	t := &teller{Lesson: l, Options: o}
	t.say("%s: %s", l.Name, l.Summary)
	t.say("%s", l.intro)

	t.heading("The kernel")
	if o.Arch.Capability < l.wrong.needs {
		t.say("%s lacks what this lesson is about, so it is shown on %s.", o.Arch.Name, l.arch.Name)
		o.Arch, t.Arch = l.arch, l.arch
	}
	wrong := t.show(&l.wrong, nil)
	if wrong.shows() {
		t.heading("Why")
	} else {
		t.heading("Why it can go wrong elsewhere")
	}
	t.say("%s", l.why)
	if v := l.tempting; v != nil && o.Arch.Capability >= v.needs {
		t.heading("A tempting fix")
		t.show(v, l.wrong.kernel)
	}
	t.heading("The fix")
	if o.Arch.Capability < l.right.needs {
		t.say("%s lacks what this fix needs, so it is shown on %s.", o.Arch.Name, l.arch.Name)
		t.Arch = l.arch
	}
	right := t.show(&l.right, l.wrong.kernel)
	if !right.passes() || right.shown+right.flagged > 0 {
		t.err = cmp.Or(t.err, fmt.Errorf("the fix of %s did not pass, which is a fault in simt", l.Name))
	}

	if o.Fixed {
		t.trace(&l.right, right.seed)
	} else {
		t.Arch = o.Arch
		t.trace(&l.wrong, wrong.seed)
	}
	if next := All()[slices.Index(All(), l)+1:]; len(next) > 0 {
		t.say("Next: simt learn %s", next[0].Name)
	}
	_, err := io.WriteString(w, strings.TrimSuffix(t.text.String(), "\n"))
	return cmp.Or(t.err, err)
}

// A teller builds the text of a lesson.
type teller struct {
	*Lesson
	Options
	text strings.Builder
	err  error
}

const lineWidth = 96

// say adds a paragraph.
func (t *teller) say(format string, args ...any) {
	t.text.WriteString(wrap(fmt.Sprintf(format, args...)) + "\n")
}

func wrap(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if n := len(lines) - 1; n >= 0 && len(lines[n])+1+len(word) <= lineWidth {
			lines[n] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func (t *teller) heading(title string) { t.say("== %s", title) }

// report adds a finding, with its sentences wrapped.
func (t *teller) report(f grid.Finding) {
	var text string
	for line := range strings.Lines(f.Error() + "\n") {
		if !strings.HasPrefix(line, " ") {
			line = wrap(line)
		}
		text += line
	}
	t.quote(text)
}

// quote adds a text as it is.
func (t *teller) quote(text string) {
	for line := range strings.Lines(strings.TrimSuffix(text, "\n") + "\n") {
		t.text.WriteString("  " + line)
	}
	t.text.WriteString("\n")
}

// show lists a version, runs it, and says what happened.
func (t *teller) show(v *version, earlier []string) survey {
	if v.note != "" {
		t.say("%s", v.note)
	}
	if !slices.Equal(v.kernel, earlier) {
		listing, err := list(v.kernel, earlier)
		t.err = cmp.Or(t.err, err)
		t.text.WriteString(listing + "\n")
	}
	s := t.survey(v, t.Arch, t.Seed)
	t.say("%s on a simulated %s, seed %d: %s. %s", s.verdict(), t.Arch, s.seed, s.text, s.others())
	if why := t.whyHidden(v, &s); why != "" {
		t.say("%s", why)
	}
	if n := len(s.findings); n > 1 {
		t.say("The first of the checkers' %d findings:", n)
	}
	if len(s.findings) > 0 {
		t.report(s.findings[0])
	}
	if t.waste != nil {
		t.quote(s.profile.Filter(func(l profile.Line) bool { return l.Buffer != "" }).String())
		if t.Arch.Name != grid.Hopper.Name && earlier == nil {
			t.say("The profiler counts banks and sectors by an H100's rules, whatever the card.")
		}
	}
	if v.h100 != "" {
		t.say("On a real H100: %s", v.h100)
	}
	return s
}

func (t *trial) verdict() string {
	switch {
	case errors.Is(t.err, grid.NoProgress):
		return "HANG"
	case !t.ok:
		return "WRONG"
	case t.hasErrors():
		return "RIGHT BY LUCK"
	case t.waste > 0:
		return "SLOW"
	}
	return "PASS"
}

// others sets a trial among the rest of its survey.
func (s *survey) others() string {
	switch {
	case s.tried == 1:
		return ""
	case s.shown == 0 && s.flagged == 0:
		return fmt.Sprintf("The first %d seeds all pass, and the checkers find no error.", s.tried)
	}
	return fmt.Sprintf("Of the first %d seeds, it goes wrong with %s, and the checkers find an error with %s.", s.tried, s.share(s.shown), s.share(s.flagged))
}

func (s *survey) share(n int) string {
	return cmp.Or(map[int]string{0: "none", s.tried: "all"}[n], strconv.Itoa(n))
}

// whyHidden says why a run that should have gone wrong did not, if that is known.
func (t *teller) whyHidden(v *version, s *survey) string {
	switch {
	case s.shows() || v == &t.right:
	case s.shown > 0:
		return fmt.Sprintf("This schedule does not show the bug; -seed %d does.", s.firstShowingIt)
	case v == &t.wrong && t.immune != nil && t.immune(t.Arch) != "":
		return fmt.Sprintf("This card does not show the problem. %s Try -card %s.", t.immune(t.Arch), strings.ToLower(t.arch.Name))
	}
	return ""
}

func (t *teller) trace(v *version, seed uint64) {
	if t.HTML == "" {
		t.say("To step through the run in a browser, add -trace FILE.")
	} else if err := t.record(v, t.Arch, seed).WriteFile(t.HTML); err != nil {
		t.err = cmp.Or(t.err, err)
	} else {
		fmt.Fprintf(&t.text, "Wrote %s. Open it in a browser to step through %s.\n\n", t.HTML, v.kernel[0])
	}
}
