package memory

import "unsafe"

// WordAt returns the 1, 2, 4 or 8 bytes at an offset in memory. The access has been checked.
func WordAt(memory []byte, offset, size int) uint64 {
	p := unsafe.Add(unsafe.Pointer(unsafe.SliceData(memory)), offset)
	if size == 4 {
		return uint64(*(*uint32)(p))
	}
	if size == 8 {
		return *(*uint64)(p)
	}
	if size == 2 {
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// putWordAt is the inverse of [WordAt].
func putWordAt(memory []byte, offset, size int, word uint64) {
	p := unsafe.Add(unsafe.Pointer(unsafe.SliceData(memory)), offset)
	switch size {
	case 4:
		*(*uint32)(p) = uint32(word)
	case 8:
		*(*uint64)(p) = word
	case 2:
		*(*uint16)(p) = uint16(word)
	default:
		*(*uint8)(p) = uint8(word)
	}
}
