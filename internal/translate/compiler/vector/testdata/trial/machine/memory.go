package machine

import "bytes"

// first returns the bytes of the instruction's size at its nth operand.
func (m *machine) first(i *instr, n int) []byte { return m.memory(&i.in[n], 0, 0, i.size) }

// element returns a lane's bytes at the nth operand: at its own address, or else after those of the lane before.
func (m *machine) element(i *instr, n, lane int) []byte {
	if i.in[n].parts[1].kind == 'v' {
		return m.memory(&i.in[n], lane, 0, i.size)
	}
	return m.memory(&i.in[n], 0, lane*i.size, i.size)
}

func move(m *machine, i *instr) {
	to := m.register(&i.out)
	if from := &i.in[0]; from.kind == i.out.kind {
		copy(to, m.register(from))
	} else {
		copy(to, m.memory(from, 0, 0, len(to)))
	}
}

func loadMasked(m *machine, i *instr) {
	size := max(i.size, 4) // of a lane
	m.setLanes(i, size, m.bytes/size, func(lane int) uint64 {
		if !m.isSet(&i.in[1], size, lane) {
			return junk
		}
		return get(m.element(i, 0, lane))
	})
}

func storeMasked(m *machine, i *instr) {
	size := max(i.size, 4)
	for lane := range m.bytes / size {
		if m.isSet(&i.in[1], size, lane) {
			put(m.element(i, 2, lane), m.vector(&i.in[0]).lane(size, lane))
		}
	}
}

func init() {
	for name, run := range map[string]func(*machine, *instr){
		"Move":        move,
		"LoadMasked":  loadMasked,
		"Gather":      loadMasked,
		"StoreMasked": storeMasked,
		"Scatter":     storeMasked,
		"Prefetch":    func(*machine, *instr) {},
		"Store": func(m *machine, i *instr) {
			from := m.register(&i.in[0])
			copy(m.memory(&i.in[1], 0, 0, len(from)), from)
		},
		"LoadBroadcast": func(m *machine, i *instr) {
			copy(m.vector(&i.out)[:], bytes.Repeat(m.first(i, 0), m.bytes/i.size))
		},
		"LoadBlock": func(m *machine, i *instr) {
			v := junkVector
			copy(v[:], m.memory(&i.in[0], 0, 0, 16))
			*m.vector(&i.out) = v
		},
		"InsertBlock": func(m *machine, i *instr) {
			v := *m.vector(&i.in[0])
			copy(v[16*i.in[2].n:], m.memory(&i.in[1], 0, 0, 16))
			*m.vector(&i.out) = v
		},
		"StoreBlock": func(m *machine, i *instr) {
			copy(m.memory(&i.in[1], 0, 0, 16), m.vector(&i.in[0])[16*i.in[2].n:])
		},
		"StoreHalf": func(m *machine, i *instr) {
			copy(m.memory(&i.in[1], 0, 0, m.bytes/2), m.vector(&i.in[0])[m.bytes/2*int(i.in[2].n):])
		},
		"LoadSmall": func(m *machine, i *instr) {
			m.setLanes(i, 4, m.bytes/4, func(lane int) uint64 {
				return uint64(signed(i.size, get(m.element(i, 0, lane))))
			})
		},
		"LoadSmallUnsigned": func(m *machine, i *instr) {
			m.setLanes(i, 4, m.bytes/4, func(lane int) uint64 { return get(m.element(i, 0, lane)) })
		},
		"StoreSmall": func(m *machine, i *instr) {
			for lane := range m.bytes / 4 {
				put(m.element(i, 1, lane), m.vector(&i.in[0]).lane(4, lane))
			}
		},
		"StoreFirst": func(m *machine, i *instr) { copy(m.first(i, 1), m.register(&i.in[0])) },
		"ScalarLoad": func(m *machine, i *instr) {
			m.general[i.out.n] = uint64(signed(i.size, get(m.first(i, 0))))
		},
		"ScalarLoadUnsigned": func(m *machine, i *instr) { m.general[i.out.n] = get(m.first(i, 0)) },
		"ScalarStore":        func(m *machine, i *instr) { put(m.first(i, 1), m.word(&i.in[0])) },
		"Copy":               func(m *machine, i *instr) { copy(m.first(i, 1), m.first(i, 0)) },
	} {
		operations[name] = run
	}

	for name, f := range map[string]func(x, y uint64) uint64{
		"Add":      func(x, y uint64) uint64 { return x + y },
		"FetchAdd": func(x, y uint64) uint64 { return x + y },
		"And":      func(x, y uint64) uint64 { return x & y },
		"Or":       func(x, y uint64) uint64 { return x | y },
		"Xor":      func(x, y uint64) uint64 { return x ^ y },
	} {
		run := func(m *machine, i *instr) {
			var value uint64
			if i.in[0].kind == 'g' {
				value = m.word(&i.in[0])
			} else {
				value = get(m.first(i, 0))
			}
			old := update(m.first(i, 1), func(old uint64) uint64 { return f(old, value) })
			if name == "FetchAdd" {
				put(m.first(i, 2), old)
			}
		}
		operations["Atomic"+name] = run
		operations["Private"+name] = run
	}
}
