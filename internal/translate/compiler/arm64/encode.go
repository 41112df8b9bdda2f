package arm64

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// number matches that of a register, of a lane or of a constant, after the character that says which.
var number = regexp.MustCompile(`(\b[vwxsd]|\[|#)(\d+)`)

// registerBits are where an instruction has its first register, its second and its third.
var registerBits = [...]int{0, 5, 16}

// encode returns the word of an instruction in Arm's spelling.
func encode(text string) uint32 {
	var shape strings.Builder
	var registers, constants []int64
	end := 0
	for _, at := range number.FindAllStringSubmatchIndex(text, -1) {
		kind, digits := text[at[2]:at[3]], text[at[4]:at[5]]
		n, _ := strconv.ParseInt(digits, 10, 64) // they are few
		if kind == "[" || kind == "#" {
			constants = append(constants, n)
		} else {
			registers = append(registers, n)
		}
		shape.WriteString(text[end:at[4]])
		end = at[5]
	}
	shape.WriteString(text[end:])

	e, ok := encodings[shape.String()]
	if !ok {
		panic(fmt.Sprintf("no encoding for %q", text))
	}
	word, units := e[0], e[1:]
	for i, r := range registers {
		word |= r << registerBits[i]
	}
	for i, n := range constants {
		if n != 0 {
			word += n * units[i]
		}
	}
	return uint32(word)
}
