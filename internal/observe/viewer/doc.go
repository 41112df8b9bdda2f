// Package viewer records a simulation, and writes it as one HTML page.
//
// A [Recorder] keeps a window of events. When the page is asked for, a builder
// links them (each load to its store, each acquire to its release, each thread of
// a hang to those that could free it), picks the moments worth opening on, and
// embeds the result as JSON beside the files of page/.
//
// A page says only what its events show. Where they leave a doubt, it draws no mark and no arrow.
package viewer
