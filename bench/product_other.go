//go:build !amd64

package main

var microkernels []microkernel
