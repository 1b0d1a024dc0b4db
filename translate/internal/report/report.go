// Package report collects what the passes have to tell the user: reasons to refuse a program, and warnings.
package report

import (
	"slices"

	"github.com/wavelift/wavelift/translate/reflection"
)

// NoSite is the site of a finding that concerns no one instruction. Any other is an offset in the code.
const NoSite = ^uint32(0)

// Blocker is a reason to refuse the program.
type Blocker struct {
	Site   uint32
	Reason string
}

// Warning is a way in which the module may depart from the hardware.
type Warning struct {
	Site    uint32
	Kind    reflection.WarningKind
	Message string
}

// Report holds the findings of one translation. Passes only add to it.
type Report struct {
	Blockers []Blocker
	Warnings []Warning
}

// Refuse records a blocker. The pass goes on, so that all are found.
func (r *Report) Refuse(site uint32, reason string) {
	r.Blockers = append(r.Blockers, Blocker{site, reason})
}

// Refuses reports whether there is a blocker at a site.
func (r *Report) Refuses(site uint32) bool {
	return slices.ContainsFunc(r.Blockers, func(b Blocker) bool { return b.Site == site })
}

// Warn records a warning, unless the same one has been given at any site.
func (r *Report) Warn(site uint32, kind reflection.WarningKind, message string) {
	if !slices.ContainsFunc(r.Warnings, func(w Warning) bool { return w.Kind == kind && w.Message == message }) {
		r.Warnings = append(r.Warnings, Warning{site, kind, message})
	}
}

// A Mark is the length of a report at some moment. The zero Mark is that of an empty one.
type Mark struct{ blockers, warnings int }

// Mark returns the present length.
func (r *Report) Mark() Mark { return Mark{len(r.Blockers), len(r.Warnings)} }

// Rewind forgets what was recorded since a mark, for work that is to be done again.
func (r *Report) Rewind(m Mark) {
	r.Blockers, r.Warnings = r.Blockers[:m.blockers], r.Warnings[:m.warnings]
}
