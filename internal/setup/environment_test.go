package setup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/core"
)

func TestAMisspeltSettingIsAnError(t *testing.T) {
	var s Settings
	t.Setenv("SIMT_COMPILED", "require")
	t.Setenv("SIMT_VECTORS", "off")
	require.NoError(t, s.ReadEnvironment())
	assert.Equal(t, core.RequireCompiled, s.Compiled)
	assert.Equal(t, core.NoVectors, s.Vectors)

	t.Setenv("SIMT_VECTORS", "0")
	require.ErrorContains(t, s.ReadEnvironment(), `SIMT_VECTORS is "0"`)
	t.Setenv("SIMT_COMPILED", "required")
	require.ErrorContains(t, s.ReadEnvironment(), `SIMT_COMPILED is "required"`)

	checkNames := func(environment []string) error { return CheckNames(environment, compiledVariable, vectorsVariable) }
	require.ErrorContains(t, checkNames([]string{"SIMT_COMPILE=off"}), "did you mean SIMT_COMPILED")
	require.ErrorContains(t, checkNames([]string{"SIMT_VECTOR=off"}), "did you mean SIMT_VECTORS")
	require.NoError(t, checkNames([]string{"SIMT_VECTORS=off", "SIMT_RUNS=3", "SIMT_COMMIT=1", "PATH=/bin"}))
}
