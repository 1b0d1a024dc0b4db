package report_test

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

func TestEveryBlockerIsKept(t *testing.T) {
	var r report.Report
	r.Refuse(4, "unknown")
	r.Refuse(8, "unknown")
	if len(r.Blockers) != 2 || !r.Refuses(4) || !r.Refuses(8) || r.Refuses(0) {
		t.Errorf("the blockers are %v, want those at 4 and 8", r.Blockers)
	}
}

func TestAWarningIsGivenOnceAtItsFirstSite(t *testing.T) {
	var r report.Report
	want := []report.Warning{
		{Site: 4, Kind: reflection.WarnMemorySize, Message: "one"},
		{Site: 8, Kind: reflection.WarnMemorySize, Message: "two"},
		{Site: 12, Kind: reflection.WarnGroupSize, Message: "one"},
	}
	for _, w := range want {
		r.Warn(w.Site, w.Kind, w.Message)
		r.Warn(w.Site+100, w.Kind, w.Message)
	}
	if !slices.Equal(r.Warnings, want) {
		t.Errorf("got %v, want %v", r.Warnings, want)
	}
}

func TestRewindForgetsOnlyWhatFollowsTheMark(t *testing.T) {
	var r report.Report
	r.Refuse(0, "early")
	mark := r.Mark()
	r.Refuse(4, "late")
	r.Warn(4, reflection.WarnMemorySize, "late")
	r.Rewind(mark)
	if !r.Refuses(0) || r.Refuses(4) || len(r.Warnings) != 0 {
		t.Errorf("after the rewind it holds %+v", r)
	}
	r.Warn(8, reflection.WarnMemorySize, "late")
	if len(r.Warnings) != 1 {
		t.Error("a forgotten warning cannot be given again")
	}
}
