package testenv

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// recorder notes a skip or a failure instead of ending the test.
type recorder struct {
	testing.TB
	skipped, failed string
}

func (r *recorder) Skipf(format string, args ...any)  { r.skipped = fmt.Sprintf(format, args...) }
func (r *recorder) Fatalf(format string, args ...any) { r.failed = fmt.Sprintf(format, args...) }

func TestMissingToolSkipsExceptInCI(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for ci, wantFail := range map[string]bool{"": false, "true": true} {
		t.Setenv("CI", ci)
		r := &recorder{TB: t}
		Tool(r, "absent-tool")
		if strings.Contains(r.failed, "absent-tool") != wantFail || strings.Contains(r.skipped, "absent-tool") == wantFail {
			t.Errorf("CI=%q: skipped %q, failed %q", ci, r.skipped, r.failed)
		}
	}
}

func TestTestdata(t *testing.T) {
	if _, err := os.Stat(Testdata("shaders", "src")); err != nil {
		t.Error(err)
	}
}
