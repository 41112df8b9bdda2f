package compiler

import (
	"github.com/simt/simt/internal/translate/compiler/amd64"
	"github.com/simt/simt/internal/translate/compiler/arm64"
	"github.com/simt/simt/internal/translate/compiler/vector"
)

// Targets are the instruction sets that every package gets vector code for.
// Of those for one architecture, the widest comes first. Only tests change the list.
var Targets = []*vector.Target{amd64.AVX512, amd64.AVX2, arm64.NEON}
