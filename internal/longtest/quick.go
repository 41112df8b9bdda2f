//go:build !long

package longtest

const wanted = false
