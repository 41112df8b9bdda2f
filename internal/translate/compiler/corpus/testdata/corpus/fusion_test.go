package corpus

import (
	"math"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/warp"
)

// These cases say most with GOAMD64=v3 and on arm64, where Go fuses products with sums.

// floats returns numbers whose products are not exact, and nearly cancel.
func floats(i int32) (a, b, c float32) {
	a, b = float32(i*37+5)/7, float32(i+1)/3
	return a, b, -float32(a*b) + float32(i)/1013
}

//corpus:agrees
func productsInSums(r *trace, i int32) {
	a, b, c := floats(i)
	r.float(a*b + c)
	r.float(c + a*b)
	r.float(a*b - -c)
	r.float(-c - a*b)
	r.float(-a*b - c)
	r.float(a*b - b*(a+1e-3))
	r.float(a + (b-a)*0.3)
	r.float(float32(a*b) + c)
	r.float(float32(a*a) + b*b + c*c)
	r.float((a*0.3+b)*a + c)
	r.float(a*b*b + float32(c*b) - c*float32(b))
	r.double(float64(a)/3*float64(b)/7*1.1 - float64(c))
}

//corpus:agrees
func productsThroughVariables(r *trace, i int32) {
	a, b, c := floats(i)
	p := a * b
	q := p
	a++
	r.float(q + c)
	r.t.SyncThreads()
	r.float(p + c)
	for range 2 {
		r.float(c + p)
	}
	if b > 4 {
		p = a * a
	}
	r.float(p + c)
	v := a * b
	for d := 1; d < 4; d *= 2 {
		v += warp.ShuffleDown(r.t, 1<<32-1, v, d)
	}
	r.float(v)
}

//corpus:agrees
func unrollingFindsNothingToFuse(r *trace, i int32) {
	a, b, c := floats(i)
	sum, carried := c, float32(0)
	for j := range 3 {
		sum += carried
		carried = a * (b + float32(j))
	}
	r.float(sum)
	for j := range 4 {
		r.float(float32(j)*0.1 + float32(c*1e-7))
	}
}

//corpus:agrees
func constantsInProducts(r *trace, i int32) {
	a, b, c := floats(i)
	tenth, third := float32(0.1), float32(1.0/3)
	r.float(tenth*third + float32(-0.0333*float32(b/b)))
	r.float(a*b*1 + c)
	huge, tiny := float32(a/a*3e38), float32(a*1e-45)
	r.float(huge*2 + -huge)
	r.float(tiny/4 + float32(tiny*3))
	r.float(tiny*0.5 + float32(tiny*3))
	for j := range 4 {
		r.float(float32(j)*huge + -huge)
		r.float(float32(j)*0.1 + float32(float32(b/b)*-0.3))
	}
}

type vector struct{ x, y, z float32 }

func (v vector) scale(s float32) vector { return vector{v.x * s, v.y * s, v.z * s} }
func (v vector) plus(w vector) vector   { return vector{v.x + w.x, v.y + w.y, v.z + w.z} }

func times[T float32 | float64](x, y T) T { return x * y }

//go:noinline
func timesFar(x, y float32) float32 { return x * y }

//go:noinline
func squarePlus(x, y float32) float32 { return x*x + y }

func leaky(x float32) float32 {
	if x > 40 {
		return x
	}
	return 0.01 * x
}

//corpus:agrees
func productsThroughCalls(r *trace, i int32) {
	a, b, c := floats(i)
	v := vector{c, c, a}.plus(vector{a, b, c}.scale(b))
	r.float(v.x)
	r.float(v.z)
	r.float(square(a) + c)
	r.float(times(a, b) + c)
	r.float(timesFar(a, b) + c)
	r.float(squarePlus(b, a*b))
	r.float(squarePlus(0.1, float32(-0.01*float32(b/b))))
	r.float(leaky(a) + c/1000)
}

//corpus:agrees
func productsThroughTheLibrary(r *trace, i int32) {
	a, b, c := floats(i)
	r.float(devmath.Round(a*b) + devmath.Exp(-b*0.1)*a)
	r.float(half.ToBFloat16(a*b).Float32()*b - c)
	r.float(algo.WarpSum(r.t, a*b))
}

//corpus:agrees
func theOnlySumOfTwoProducts(r *trace, i int32) {
	a, b := float32(i*37+5)/7, float32(i+1)/3
	r.float(a*a + b*b)
}

//corpus:agrees
func aSumOfTwoProductsBesideAccesses(r *trace, i int32) {
	a, b, c := floats(i)
	r.out.Store(r.t, int(i), i+1)
	sum := a*c + b*b + c*c
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(sum)))
}

//corpus:agrees
func aSumOfTwoProductsAmongAdditionsOfManyTypes(r *trace, i int32) {
	a, b, _ := floats(i)
	b8, b16, b64 := uint8(i)+1, int16(i)+2, int64(i)+3
	r.out.Store(r.t, int(i), int32(b8+uint8(b16))+int32(b16+int16(b64))+int32(b64+int64(b8)))
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(a*a+b*b+0.1)))
}

func (v vector) dot(w vector) float32 { return v.x*w.x + v.y*w.y + v.z*w.z }

//corpus:agrees
func aSumOfTwoProductsInAnInlinedHelper(r *trace, i int32) {
	a, b, c := floats(i)
	r.out.Store(r.t, int(i), i)
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(vector{a, b, c}.dot(vector{c, a, b}))))
}

func squaredFar(a, b, c float32) float32 {
	a, b, c = a-0.1-b, b-0.2-c, c-0.3-a
	a, b, c = a-0.1-b, b-0.2-c, c-0.3-a
	a, b, c = a-0.1-b, b-0.2-c, c-0.3-a
	a, b, c = a-0.1-b, b-0.2-c, c-0.3-a
	return a*a + b*b + c*c
}

//corpus:agrees
func aSumOfTwoProductsInACalledHelper(r *trace, i int32) {
	r.out.Store(r.t, int(i), i)
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(squaredFar(floats(i)))))
}

//corpus:agrees
func aSumOfTwoProductsThroughAVariable(r *trace, i int32) {
	a, b, c := floats(i)
	sum := a * c
	r.out.Store(r.t, int(i), i)
	sum += b * b
	sum += c * c
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(sum)))
}

//corpus:agrees
func aSumOfTwoProductsWhoseSecondComesFirst(r *trace, i int32) {
	a, b, c := floats(i)
	early := vector{a, b, c}.scale(c)
	for j := range i%3 + 1 {
		sum := b*float32(j+3) + early.x + c
		r.out.Store(r.t, int(i), int32(math.Float32bits(sum)))
	}
	r.out.Store(r.t, int(i+caseThreads), i)
}

//corpus:inDoubt
func aSumOfTwoProductsWithOneFromGenericCode(r *trace, i int32) {
	a, b, c := floats(i)
	r.out.Store(r.t, int(i), i)
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(times(a, c)+b*b+c)))
}

//corpus:inDoubt
func aSumOfTwoProductsWithNoAccessBesideIt(r *trace, i int32) {
	a, b, c := floats(i + 1)
	r.float(a*c + b*b + c*c)
}

//corpus:inDoubt
func twoSumsOfTwoProducts(r *trace, i int32) {
	a, b, c := floats(i)
	r.out.Store(r.t, int(i), int32(math.Float32bits(a*c+b*b)))
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(a*a+b*c)))
}

//corpus:inDoubt
func aSumOfTwoProductsBesideADoubledProduct(r *trace, i int32) {
	a, b, c := floats(i)
	r.out.Store(r.t, int(i), int32(math.Float32bits(a*c*2)))
	r.out.Store(r.t, int(i+caseThreads), int32(math.Float32bits(a*a+b*c)))
}

//corpus:agrees
func aProductBesideAViewOfALocal(r *trace, i int32) {
	a, b, c := floats(i)
	pair := [2]float32{a, b}
	r.add(grid.ViewLocal[int32](&pair)[1])
	r.float(a*b + c)
}

//corpus:inDoubt
func aProductThroughAnArray(r *trace, i int32) {
	a, b, c := floats(i)
	var p [2]float32
	p[0] = a * b
	r.float(p[0] + c)
}

//corpus:inDoubt
func aProductThroughAClosure(r *trace, i int32) {
	a, b, c := floats(i)
	r.float(func() float32 { return a * b }() + c)
}

//corpus:inDoubt
func aProductInTheLibraryOfGo(r *trace, i int32) {
	r.double(math.Log10(float64(i+2)) - 0.7)
}

//corpus:inDoubtOnV3
func factorsInMemory(r *trace, i int32) {
	a, b, c := floats(i)
	tile := [2]float32{c, c}
	w := [2]float32{a, b}
	for j := range 2 {
		tile[j] += w[j] * w[1-j]
	}
	r.float(tile[0])
	r.float(tile[1])
}
