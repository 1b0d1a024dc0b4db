package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

func TestHeaderIsFresh(t *testing.T) {
	if old, err := os.ReadFile(filepath.Join(testenv.Root(), "cmd", "libwavelift", "texels_gen.h")); err != nil || !bytes.Equal(old, header()) {
		t.Errorf("texels_gen.h is stale (%v); run `go generate ./gen/...`", err)
	}
}
