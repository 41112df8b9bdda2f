package machine

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/simt/simt/grid/genv1"
)

// Runs counts the functions that have run, by their number of lanes.
var Runs [17]atomic.Int64

// junk fills whatever has no defined value.
const junk = 0xa5

type vector [64]byte

var junkVector = vector(bytes.Repeat([]byte{junk}, 64))

type machine struct {
	*Program
	pc      int
	general [16]uint64
	vectors [16]vector
	masks   [8]uint64
	frame   []byte
	args    []uint64 // the last is the result
	goArgs  []any
}

// Run calls the function.
func (p *Program) Run(args ...any) int {
	p.parse()
	Runs[p.bytes/4].Add(1)
	m := &machine{Program: p, frame: bytes.Repeat([]byte{junk}, p.frameBytes), goArgs: args}
	for _, arg := range args {
		if v := reflect.ValueOf(arg); v.CanInt() {
			m.args = append(m.args, uint64(v.Int()))
		} else {
			m.args = append(m.args, uint64(v.Pointer()))
		}
	}
	m.args = append(m.args, junk)
	for m.pc < len(p.code) {
		i := &p.code[m.pc]
		m.pc++
		i.run(m, i)
	}
	runtime.KeepAlive(args)
	return int(m.args[len(args)])
}

// word returns the value of a general register or a constant.
func (m *machine) word(o *operand) uint64 {
	switch o.kind {
	case 'g':
		return m.general[o.n]
	case '$':
		return uint64(o.n)
	case '-':
		return 0
	}
	panic("not a word: " + string(o.kind) + o.text)
}

// sum returns what an address stands for in one lane. In the frame, it counts from the frame's start.
func (m *machine) sum(o *operand, lane int) uint64 {
	base, index := &o.parts[0], &o.parts[1]
	sum := uint64(o.parts[3].n)
	if base.kind != 'f' {
		sum += m.word(base)
	}
	if index.kind == 'v' {
		return sum + uint64(signed(4, m.vectors[index.n].lane(4, lane))*o.parts[2].n)
	}
	return sum + m.word(index)*uint64(o.parts[2].n)
}

// memory returns n bytes at an offset from a lane's address.
func (m *machine) memory(o *operand, lane, offset, n int) []byte {
	switch {
	case o.kind == 'a':
		return unsafe.Slice((*byte)(unsafe.Pointer(&m.args[o.n])), n)
	case o.kind == 'd':
		return []byte(o.text)
	case o.parts[0].kind == 'f':
		return m.frame[:m.frameBytes:m.frameBytes][m.sum(o, lane)+uint64(offset):][:n]
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, m.sum(o, lane)+uint64(offset))), n)
}

func get(b []byte) uint64 {
	var word [8]byte
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}

func put(b []byte, x uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], x)
	copy(b, word[:])
}

func (v *vector) lane(size, i int) uint64 {
	if size == 4 {
		return uint64(binary.LittleEndian.Uint32(v[4*i:]))
	}
	return binary.LittleEndian.Uint64(v[8*i:])
}

func (v *vector) setLane(size, i int, x uint64) {
	if size == 4 {
		binary.LittleEndian.PutUint32(v[4*i:], uint32(x))
	} else {
		binary.LittleEndian.PutUint64(v[8*i:], x)
	}
}

// register returns the bytes of a register of any class.
func (m *machine) register(o *operand) []byte {
	switch o.kind {
	case 'g':
		return unsafe.Slice((*byte)(unsafe.Pointer(&m.general[o.n])), 8)
	case 'm':
		return unsafe.Slice((*byte)(unsafe.Pointer(&m.masks[o.n])), 8)
	}
	return m.vector(o)[:m.bytes]
}

func (m *machine) vector(o *operand) *vector {
	if o.kind != 'v' {
		panic("not a vector: " + string(o.kind) + o.text)
	}
	return &m.vectors[o.n]
}

// setLanes gives the result its first n lanes of size bytes.
func (m *machine) setLanes(i *instr, size, n int, value func(lane int) uint64) {
	v := junkVector
	for lane := range n {
		v.setLane(size, lane, value(lane))
	}
	*m.vector(&i.out) = v
}

// isSet reports whether a mask holds a lane of size bytes.
func (m *machine) isSet(o *operand, size, lane int) bool {
	if m.hasMasks != (o.kind == 'm') {
		panic("not a mask: " + string(o.kind) + o.text)
	}
	if m.hasMasks {
		return m.masks[o.n]>>lane&1 != 0
	}
	x := signed(size, m.vector(o).lane(size, lane))
	if x != 0 && x != -1 {
		panic("a lane of a mask is neither all ones nor all zeros")
	}
	return x != 0
}

func (m *machine) setMask(i *instr, size int, holds func(lane int) bool) {
	if !m.hasMasks {
		m.setLanes(i, size, m.bytes/size, func(lane int) uint64 { return -bit(holds(lane)) })
		return
	}
	bits := uint64(junk) << (m.bytes / size)
	for lane := range m.bytes / size {
		bits |= bit(holds(lane)) << lane
	}
	m.masks[i.out.n] = bits
}

// update changes a number in memory atomically, and returns its old value.
func update(at []byte, change func(old uint64) uint64) uint64 {
	for p := unsafe.Pointer(&at[0]); ; {
		old := get(at)
		if len(at) == 4 && atomic.CompareAndSwapUint32((*uint32)(p), uint32(old), uint32(change(old))) ||
			len(at) == 8 && atomic.CompareAndSwapUint64((*uint64)(p), old, change(old)) {
			return old
		}
	}
}

func callGo(m *machine, i *instr) {
	callee, at := reflect.ValueOf(m.callees[i.in[0].text]), unsafe.Pointer(&m.memory(&i.in[1], 0, 0, 1)[0])
	callee.Call([]reflect.Value{reflect.NewAt(callee.Type().In(0).Elem(), at), reflect.ValueOf(m.word(&i.in[2]))})
}

func pause(m *machine, i *instr) {
	m.callees[i.in[0].text].(func(*genv1.Block))(m.goArgs[i.in[1].n].(*genv1.Block))
}
