//go:build !amd64

package main

func bestMicrokernel() microkernel { return microkernel{} }
