//go:build !unix && !windows

package hostmap

import "errors"

func lock([]byte) error { return errors.ErrUnsupported }

func unlock([]byte) {}
