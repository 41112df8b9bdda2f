// Package other stands for a module that has never seen simt gen.
package other

const Five = 5
