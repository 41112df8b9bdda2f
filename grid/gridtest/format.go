package gridtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
)

// maxValueBytes is the most bytes of a value that a report spells out.
const maxValueBytes = 16

// format writes bytes of device memory as elements if they are numbers, and else in hexadecimal.
func format(elem reflect.Type, data []byte) string {
	size := int(elem.Size())
	switch v := reflect.New(elem).Elem(); {
	case len(data) == 0:
		return ""
	case len(data) > maxValueBytes:
		return fmt.Sprintf("bytes %x...", data[:maxValueBytes])
	case len(data)%size != 0 || !v.CanInt() && !v.CanUint() && !v.CanFloat():
		return fmt.Sprintf("bytes %x", data)
	case len(data) > size:
		var parts []string
		for ; len(data) > 0; data = data[size:] {
			parts = append(parts, number(v, data[:size]))
		}
		return "{" + strings.Join(parts, " ") + "}"
	default:
		return number(v, data)
	}
}

// number writes data as a value of v's type, using v as scratch.
func number(v reflect.Value, data []byte) string {
	var word [8]byte
	copy(word[:], data)
	switch bits := binary.LittleEndian.Uint64(word[:]); {
	case v.CanInt():
		v.SetInt(int64(bits))
	case v.CanUint():
		v.SetUint(bits)
	case len(data) == 4:
		v.SetFloat(float64(math.Float32frombits(uint32(bits))))
	default:
		v.SetFloat(math.Float64frombits(bits))
	}
	return fmt.Sprint(v)
}

func position(file string, line int) string {
	if file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", filepath.Base(file), line)
}
