// Package project has only tests, of the repository as a whole: its layout, its
// manual, and the ways in which a new user gets it.
package project

//go:generate go test -run TestCoveragePageIsCurrent|TestListingsAreCurrent -update
