package arm64

import (
	endian "encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/arm64/arm64asm"
)

// hole matches where a shape lacks a number.
var hole = regexp.MustCompile(`[ {\[][vwxsd]\b|[sd]\[|#`)

// filled returns an instruction of a shape, with operands from all of their ranges.
func filled(shape string, r *rand.Rand) string {
	// The registers differ, since some instructions have another name where two are the same.
	vectors, generals := r.Perm(32), r.Perm(31)
	laneBits := 32
	if strings.Contains(shape, ".2d") {
		laneBits = 64
	}
	n := 0
	return hole.ReplaceAllStringFunc(shape, func(before string) string {
		n++
		switch last := before[len(before)-1]; {
		case last == 'w' || last == 'x':
			return fmt.Sprint(before, generals[n])
		case last == '[' && len(encodings[shape]) == 1:
			return before + "0"
		case before == "s[":
			return fmt.Sprint(before, r.IntN(4))
		case before == "d[":
			return fmt.Sprint(before, r.IntN(2))
		case last == '#' && strings.HasPrefix(shape, "ext"):
			return fmt.Sprint(before, r.IntN(vectorBytes))
		case last == '#':
			return fmt.Sprint(before, 1+r.IntN(laneBits-1))
		}
		return fmt.Sprint(before, vectors[n])
	})
}

func TestADisassemblerReadsBackWhatIsEncoded(t *testing.T) {
	for shape := range encodings {
		r := rand.New(rand.NewPCG(1, 2))
		for range 40 {
			text := filled(shape, r)
			decoded, err := arm64asm.Decode(endian.LittleEndian.AppendUint32(nil, encode(text)))
			require.NoError(t, err, text)
			require.Equal(t, text, arm64asm.GNUSyntax(decoded))
		}
	}
}

func TestWhatHasNoEncodingIsRefused(t *testing.T) {
	assert.PanicsWithValue(t, `no encoding for "fadd v0.8h, v1.8h, v2.8h"`, func() { encode("fadd v0.8h, v1.8h, v2.8h") })
	assert.Panics(t, func() { encode("fmla v0.4s, v1.4s, v2.s[1]") }, "only the first lane")
}
