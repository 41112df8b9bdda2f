package half_test

import (
	"fmt"

	"github.com/simt/simt/grid/half"
)

func Example() {
	one := half.ToFloat16(1)
	fmt.Println(half.ToFloat16(0.1), half.ToBFloat16(0.1), half.ToFloat16(2048).Add(one), half.ToFloat16(70000))
	// Output: 0.099975586 0.100097656 2048 +Inf
}
