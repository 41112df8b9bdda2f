package vet_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/translate/front"
	"github.com/simt/simt/internal/translate/vet"
)

func TestReportsTheWrongLinesAndNoOthers(t *testing.T) {
	prog, err := front.Load(front.Config{}, "./testdata/wrong", "./testdata/right", "./testdata/helpers",
		"../../../examples/...", "../../../bench/kernels", "../../../grid/algo", "../../../grid/tgmath")
	require.NoError(t, err)
	problems, err := vet.Check(prog)
	require.NoError(t, err)

	source, err := os.ReadFile("testdata/wrong/wrong.go")
	require.NoError(t, err)
	want := map[int]string{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, message, ok := strings.Cut(line, "// want "); ok {
			want[i+1] = strings.TrimSpace(message)
		}
	}
	for _, d := range problems {
		if message, ok := want[d.Pos.Line]; assert.True(t, ok && strings.HasSuffix(d.Pos.Filename, "wrong.go"), "false alarm: %v", d) {
			assert.Contains(t, d.Message, message, "line %d", d.Pos.Line)
			delete(want, d.Pos.Line)
		}
	}
	assert.Empty(t, want, "missed")
}
