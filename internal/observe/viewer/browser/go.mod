module github.com/simt/simt/internal/observe/viewer/browser

go 1.26.0

require (
	github.com/coder/websocket v1.8.15
	github.com/simt/simt v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	go.uber.org/atomic v1.12.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/simt/simt => ../../../..
