package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/teach/learn"
)

func TestLearnListsTheLessonsAndSoDoesAWrongName(t *testing.T) {
	code, list, _ := simt("learn")
	assert.Zero(t, code)
	code, _, refusal := simt("learn", "mutexes")
	assert.Equal(t, 2, code)
	for _, l := range learn.All() {
		assert.Contains(t, list, l.Name)
		assert.Contains(t, refusal, l.Name)
	}
}

func TestLearnTakesFlagsOnEitherSideOfTheLesson(t *testing.T) {
	file := filepath.Join(t.TempDir(), "page.html")
	code, stdout, stderr := simt("learn", "-card", "Turing", "-seed", "12345", "message-passing", "-trace", file)
	assert.Zero(t, code, stderr)
	assert.Contains(t, stdout, "Turing, seed 12345")
	assert.FileExists(t, file)

	code, _, stderr = simt("learn", "-html", filepath.Join(file, "below"), "message-passing")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "below")
}

func TestLearnAndExercisesRefuseWrongArguments(t *testing.T) {
	for says, args := range map[string][]string{
		"kepler, maxwell": {"learn", "-arch", "volta", "mutex"},
		"whole number":    {"learn", "-seed", "-1", "mutex"},
		"need a lesson":   {"learn", "-seed", "1"},
		"one lesson":      {"learn", "mutex", "aba"},
		"needs -trace":    {"learn", "-fixed", "mutex"},
		"not a directory": {"learn", "-trace", ".", "mutex"},
		"one directory":   {"exercises"},
	} {
		code, stdout, stderr := simt(args...)
		assert.Equal(t, 2, code, args)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, says)
	}
}

func TestExercisesSaysWhatToDoNext(t *testing.T) {
	dir := t.TempDir()
	code, stdout, _ := simt("exercises", dir)
	assert.Zero(t, code)
	assert.Contains(t, stdout, "go test ./01-map")
	assert.FileExists(t, filepath.Join(dir, "01-map", "kernel_test.go"))

	_, stdout, _ = simt("exercises", dir)
	assert.Contains(t, stdout, "untouched")
}
