// Package genv1 is what the code of "simt gen" calls. It is not for use by hand.
//
// Generated files name this version in their import, so nothing here changes its
// meaning or goes away: a generator that needs that will import a genv2.
package genv1
