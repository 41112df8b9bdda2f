// Package cardtest has the tests that need both nvcc and a real card: those of kernels that "simt gen -gpu" has exported.
// They skip without either. Run them with and without bounds checks:
//
//	go run ./cmd/simt gen -gpu ./internal/engine/gpu/cardtest && go test -tags long ./internal/engine/gpu/cardtest
//	go run ./cmd/simt gen -gpu -bounds ./internal/engine/gpu/cardtest && go test -tags long ./internal/engine/gpu/cardtest
package cardtest
