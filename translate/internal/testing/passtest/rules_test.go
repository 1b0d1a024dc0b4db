package passtest

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestRulesHoldOrSayWhyNot(t *testing.T) {
	printed := []txtar.File{{Name: "after", Data: []byte("load\nload\nstore\n")}}
	for rule, want := range map[string]string{
		"after has: ^store$":  "",
		"after has 2: load":   "",
		"after lacks: phi":    "",
		"findings lacks: .":   "",
		"after has: phi":      "is broken",
		"after has 1: load":   "is broken",
		"after lacks: store":  "is broken",
		"findings has: .":     "is broken",
		"before lacks: store": "not printed",
		"after has: (":        "bad pattern",
		"after keeps: store":  "is none of",
		"":                    "no rules",
	} {
		if got := strings.Join(brokenRules(rule, printed), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", rule, got, want)
		}
	}
}
