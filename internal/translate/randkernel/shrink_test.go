package randkernel

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
)

var loadImporter = sync.OnceValues(newImporter)

func newShrinker(t *testing.T, fail func([]string) ([]bool, error)) *shrinker {
	t.Helper()
	imports, err := loadImporter()
	require.NoError(t, err)
	return &shrinker{imports, fail}
}

const long = `type k1 trial.Args

//simt:kernel
func (k *k1) Run(t *grid.Thread) {
	gid, sum := t.GlobalX(), int32(1)
	x, y := k.Int32.In.Load(t, gid+3), k.h(t)
	if gid < k.Most {
		sum += x * y
	} else {
	outer:
		for i := range 4 {
			for j := 0; j < 3; j++ {
				if j == i {
					continue outer
				}
				sum = sum*31 + max(y, (x+int32(j))%7)
			}
		}
	}
	k.Sum.Store(t, gid, sum)
}

func (k *k1) h(t *grid.Thread) int32 { return k.Int32.Aux.Load(t, 0) }
`

func TestShrinkingKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	longtest.Only(t)
	var s *shrinker
	needed := regexp.MustCompile(`(?s)% ?7.*Store`)
	builds, tried := 0, 0
	s = newShrinker(t, func(sources []string) (failed []bool, _ error) {
		builds, tried = builds+1, tried+len(sources)
		for _, source := range sources {
			require.Empty(t, s.check(source).errors, source)
			failed = append(failed, needed.MatchString(source))
		}
		return failed, nil
	})
	got, err := s.shrink(long)
	require.NoError(t, err)
	require.Equal(t, `type k1 trial.Args

//simt:kernel
func (k *k1) Run(t *grid.Thread) {
	gid, sum := t.GlobalX(), int32(1)
	x := int32(gid)
	sum = x % 7
	k.Sum.Store(t, gid, sum)
}`, strings.TrimSpace(got))
	require.Greater(t, tried, 4*builds, "a build should try many candidates")
}

func TestShrinkingKeepsItsProgressAfterAnError(t *testing.T) {
	broken := errors.New("the disk is full")
	got, err := newShrinker(t, func([]string) ([]bool, error) { return nil, broken }).shrink(long)
	require.ErrorIs(t, err, broken)
	require.Equal(t, long, got)
}
