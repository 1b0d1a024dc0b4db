// Package released tests that the files which users made with a release still open whole.
//
// Its testdata is never changed: a release that adds to a format adds files. The
// store there was written by the first release's `wavelift census --keep`. The
// folder api is the record of the exported API, which .ci/api reads and renews.
package released
