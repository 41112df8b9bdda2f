//go:build !amd64.v3

package genv1

// Unfused says that Go's compiler rounds each product before it adds, as vector
// code does. With GOAMD64=v3 it does not, and loops that could tell stay scalar.
const Unfused = true
