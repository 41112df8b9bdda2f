//go:build long

package longtest

const wanted = true
