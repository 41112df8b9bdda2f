package targets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/front"
)

func TestEachTargetGivesItsOwnReason(t *testing.T) {
	longtest.Only(t)
	kernels, err := Check(front.Config{}, "./testdata/mixed")
	require.NoError(t, err)
	answers, reasons := map[string][]Answer{}, map[string]string{}
	for _, k := range kernels {
		for _, v := range k.Verdicts {
			answers[k.Name] = append(answers[k.Name], v.Answer)
			assert.Equal(t, v.Answer == Yes, len(v.Reasons) == 0, "%s, %s", k.Name, v.Target)
			for _, d := range v.Reasons {
				reasons[k.Name+" "+v.Target] += d.Error()
			}
		}
	}
	assert.Equal(t, map[string][]Answer{
		"mixed.everywhere": {Yes, Yes, Yes},
		"mixed.callback":   {Yes, No, No},
		"mixed.recursive":  {No, No, Yes},
		"mixed.unused":     {Yes, No, No},
	}, answers)
	assert.Contains(t, reasons["mixed.callback CUDA"], "mixed.go:14: cannot export mixed.callback: a function in the field f")
	assert.Contains(t, reasons["mixed.callback vector"], "is scalar")
	assert.Regexp(t, "mixed.go:27: .*(recurs|itself)", reasons["mixed.recursive compiled"])
	assert.Contains(t, reasons["mixed.unused CUDA"], "never instantiate it")
	assert.NoFileExists(t, "testdata/mixed/simt_gen.go")
}
