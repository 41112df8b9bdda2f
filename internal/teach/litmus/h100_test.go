package litmus

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
)

// shapes are the tests that ran on the H100. A fence goes at each semicolon.
var shapes = []struct{ name, threads, weak string }{
	{"MP", "x=1;y=1|r0=y;r1=x", `1:r0=1 /\ 1:r1=0`},
	{"SB", "x=1;r0=y|y=1;r1=x", `0:r0=0 /\ 1:r1=0`},
	{"WRC", "x=1|r0=x;y=1|r1=y;r2=x", `1:r0=1 /\ 2:r1=1 /\ 2:r2=0`},
	{"IRIW", "x=1|y=1|r0=x;r1=y|r2=y;r3=x", `2:r0=1 /\ 2:r1=0 /\ 3:r2=1 /\ 3:r3=0`},
	{"CoRR", "x=1|r0=x;r1=x", `1:r0=1 /\ 1:r1=0`},
	{"LB", "r0=x;y=1|r1=y;x=1", `0:r0=1 /\ 1:r1=1`},
	{"2+2W", "x=1;y=2|y=1;x=2", `x=1 /\ y=1`},
}

type setting struct{ placement, access, fence string }

func (s setting) test(threads, weak string) string {
	load, store := s.access, s.access
	if scope, ok := strings.CutPrefix(s.access, "acqrel"); ok {
		load, store = "acquire"+scope, "release"+scope
	}
	var p program
	for id, thread := range strings.Split(threads, "|") {
		if p.addThread(place{cta: id}); s.placement == "same_block" {
			p.places[id].cta = 0
		}
		for i, step := range strings.Split(thread, ";") {
			if i > 0 && s.fence != "none" {
				p.emit(id, "fence.sc.%s", s.fence)
			}
			if to, from, _ := strings.Cut(step, "="); to[0] == 'r' {
				p.emit(id, "ld.%s %s, %s", load, to, from)
			} else {
				p.emit(id, "st.%s %s, %s", store, to, from)
			}
		}
	}
	return p.text(weak)
}

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	r := csv.NewReader(strings.NewReader(string(text)))
	r.Comment = '#'
	rows, err := r.ReadAll()
	require.NoError(t, err)
	return rows
}

// TestWeakOutcomesOfTheH100 also checks the tables in the manual.
func TestWeakOutcomesOfTheH100(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/litmus.md")
	require.NoError(t, err)
	rows := readCSV(t, "testdata/h100.csv")
	for _, shape := range shapes {
		cells := map[setting]string{}
		var all, allowed, measured, simulated, missed int
		for _, row := range rows {
			if row[0] != shape.name {
				continue
			}
			s := setting{row[1], row[2], row[3]}
			test, err := Parse(shape.name, s.test(shape.threads, shape.weak))
			require.NoError(t, err)
			r := &runner{Test: test}
			r.search(1000)
			require.True(t, r.Complete, row)
			instances, _ := strconv.ParseFloat(row[4], 64)
			weak, _ := strconv.ParseFloat(row[5], 64)

			byAxioms := newModel(test).reachable()
			assert.False(t, (weak > 0 || r.Reached()) && !byAxioms, "forbidden: %v", row)
			if shape.name != "LB" && shape.name != "2+2W" {
				assert.False(t, weak > 0 && !r.Reached(), "missed: %v", row)
			}
			for counter, holds := range map[*int]bool{&all: true, &allowed: byAxioms, &measured: weak > 0, &simulated: r.Reached(), &missed: weak > 0 && !r.Reached()} {
				if holds {
					*counter++
				}
			}
			cells[s] = fmt.Sprintf(" %s / %s |", strconv.FormatFloat(weak/instances*1e6, 'f', digits(weak/instances*1e6), 64), map[bool]string{true: "yes", false: "no"}[r.Reached()])
		}
		line := "| " + shape.name + " |"
		for _, s := range []setting{
			{"different_blocks", "weak", "none"}, {"different_blocks", "relaxed.gpu", "none"}, {"different_blocks", "relaxed.gpu", "cta"},
			{"different_blocks", "acqrel.gpu", "none"}, {"different_blocks", "relaxed.gpu", "gpu"}, {"same_block", "relaxed.gpu", "none"},
		} {
			line += cells[s]
		}
		for _, want := range []string{line, fmt.Sprintf("| %s | %d | %d | %d | %d | %d |", shape.name, all, allowed, measured, simulated, missed)} {
			assert.True(t, strings.Contains(string(manual), want), "docs/litmus.md lacks the row\n%s", want)
		}
	}
}

// digits returns how many decimals show that a rate is not zero.
func digits(rate float64) (n int) {
	for ; rate > 0 && rate < 1; rate *= 10 {
		n++
	}
	return n
}
