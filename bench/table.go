package main

import (
	"math"
	"strconv"
	"strings"
)

// A table is printed a row at a time, since a row can take seconds.
type table struct {
	s       *benchmark
	widths  []int
	columns [][]float64 // the figures since the last mean
}

func (s *benchmark) table(title string, heads ...string) *table {
	t := &table{s: s, columns: make([][]float64, len(heads)-1)}
	var rules []string
	for i, h := range heads {
		t.widths = append(t.widths, max(len(h), 7))
		rules = append(rules, strings.Repeat("-", t.widths[i]-1)+":")
	}
	t.widths[0], rules[0] = 20, "---"
	s.printf("\n%s\n\n", title)
	t.line(heads)
	t.line(rules)
	return t
}

func (t *table) line(cells []string) {
	t.s.printf("| %-*s |", t.widths[0], cells[0])
	for i, c := range cells[1:] {
		t.s.printf(" %*s |", t.widths[i+1], c)
	}
	t.s.printf("\n")
}

func (t *table) row(name string, figures ...float64) {
	cells := []string{name}
	for i, f := range figures {
		t.columns[i] = append(t.columns[i], f)
		cells = append(cells, format(f))
	}
	t.line(cells)
}

// mean prints the geometric means of the last n columns, over the rows since the last mean.
func (t *table) mean(n int) {
	if len(t.columns[0]) == 0 {
		return
	}
	cells := make([]string, len(t.widths)-n)
	cells[0] = "**geometric mean**"
	for _, column := range t.columns[len(t.columns)-n:] {
		cells = append(cells, format(geomean(column)))
	}
	t.line(cells)
	clear(t.columns)
}

// format gives about three significant digits.
func format(f float64) string {
	decimals := 0
	switch {
	case math.IsNaN(f):
		return "-"
	case f < 9.995:
		decimals = 2
	case f < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(f, 'f', decimals, 64)
}
