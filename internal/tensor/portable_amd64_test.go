//go:build long && !purego

package tensor_test

import (
	"testing"

	"github.com/simt/simt/internal/tensor"
)

func TestThePortableTwinsDoToo(t *testing.T) {
	tensor.UsePortableTwins(t)
	TestEverySpellingGivesWhatTheCardGave(t)
}
