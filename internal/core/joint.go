package core

import (
	"slices"
	"strings"

	"github.com/simt/simt/internal/op"
)

// A Joint is what the 32 lanes of a warp do together in a call of class [op.Tensor]. Package tensor makes them.
type Joint struct {
	// Resolve fills each call's Out.
	Resolve func(calls *[WarpSize]*WarpCall)
}

// WholeWarpFix is the fix of such a call that some lanes do not make.
const WholeWarpFix = "let all 32 lanes make the same call: return or branch before it only on what is the same for the whole warp, " +
	"and give the lanes past the data's edge zeros."

// resolveJoint tells each lane which have come. It is for them to fault if some have not.
func resolveJoint(calls *[WarpSize]*WarpCall, lanes uint32) {
	setResult(calls, lanes, lanes)
	if lanes == ^uint32(0) {
		calls[0].Joint.Resolve(calls)
	}
}

// waitsForWholeWarp reports whether a site of a deadlock is at such a call.
func waitsForWholeWarp(sites []Site) bool {
	for id := range op.All() {
		isAt := func(s Site) bool { return strings.HasPrefix(s.Op, id.String()+"(") }
		if id.Info().Class == op.Tensor && slices.ContainsFunc(sites, isAt) {
			return true
		}
	}
	return false
}
