package translate_test

import (
	"os"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/verify"
)

func TestMain(m *testing.M) {
	verify.Always = true
	os.Exit(m.Run())
}
