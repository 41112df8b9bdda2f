package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/longtest"
)

func TestVetFailsOnAProblem(t *testing.T) {
	longtest.Only(t)
	code, _, stderr := simt("vet", "../../internal/translate/vet/testdata/wrong")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `wrong\.go:\d+: kernel writes the package variable total`, stderr)
}

func TestGoVetIsToldFromAUser(t *testing.T) {
	for line, want := range map[string]bool{
		"-V=full": true, "-flags": true, "/b001/vet.cfg": true, "-json /b001/vet.cfg": true,
		"": false, "vet": false, "vet ./...": false, "litmus a.cfg": false, "-version": false,
	} {
		assert.Equal(t, want, calledByGoVet(strings.Fields(line)), line)
	}
}
