package memory

import (
	"encoding/binary"

	"github.com/simt/simt/internal/core"
)

// Most values have 4 bytes, for which a call of the runtime costs more than the work.

// Word returns the first 1, 2, 4 or 8 bytes of a value: as many as it has.
func Word(b []byte) uint64 {
	switch {
	case len(b) >= 8:
		return binary.LittleEndian.Uint64(b)
	case len(b) >= 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case len(b) >= 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

// Bits returns an atomic's value, of 1, 2, 4, 8 or 16 bytes.
func Bits(b []byte) core.Bits {
	if len(b) == 16 {
		return core.Bits{Lo: Word(b), Hi: Word(b[8:])}
	}
	return core.Bits{Lo: Word(b)}
}

func putWord(b []byte, v uint64) {
	for i := range b {
		b[i] = byte(v >> (8 * i))
	}
}

// Read fills dst from an offset in memory.
func Read(dst, memory []byte, offset int) {
	if len(dst) == 4 {
		*(*[4]byte)(dst) = [4]byte(memory[offset : offset+4 : offset+4])
	} else {
		copy(dst, memory[offset:])
	}
}

// Holds reports whether memory starts with value.
func Holds(memory, value []byte) bool {
	if len(value) == 4 {
		return [4]byte(memory) == [4]byte(value)
	}
	return string(memory[:len(value)]) == string(value)
}
