//go:build unix

package hostmap

import "golang.org/x/sys/unix"

func lock(pages []byte) error { return unix.Mlock(pages) }

func unlock(pages []byte) { _ = unix.Munlock(pages) } // it fails only for pages that were never locked
