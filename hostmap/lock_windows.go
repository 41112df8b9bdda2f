package hostmap

import (
	"golang.org/x/sys/windows"

	"github.com/simt/simt/internal/core"
)

func lock(pages []byte) error { return windows.VirtualLock(core.Address(pages), uintptr(len(pages))) }

func unlock(pages []byte) { _ = windows.VirtualUnlock(core.Address(pages), uintptr(len(pages))) } // it fails only for pages that were never locked
