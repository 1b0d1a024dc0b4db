package budget_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/budget"
)

func exceeded(check func()) (fault budget.Exceeded) {
	defer func() { fault, _ = recover().(budget.Exceeded) }()
	check()
	return fault
}

func TestLimitsAreInclusiveAndNameTheSite(t *testing.T) {
	if fault := exceeded(func() { budget.Check(budget.Bytes, 8); budget.CheckID(budget.MaxIDs, 8) }); fault.Reason != "" {
		t.Errorf("at the limit: %+v", fault)
	}
	for name, check := range map[string]func(){
		"bytes": func() { budget.Check(budget.Bytes+1, 8) },
		"IDs":   func() { budget.CheckID(budget.MaxIDs+1, 8) },
	} {
		if fault := exceeded(check); fault.Site != 8 || fault.Reason == "" {
			t.Errorf("past the limit on %s: %+v", name, fault)
		}
	}
}
