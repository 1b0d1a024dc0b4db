package bench_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/validate/bench"
	"github.com/wavelift/wavelift/validate/runner"
)

func Example() {
	device, err := runner.Open(runner.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	for row := range bench.Run(context.Background(), device, "../../testdata/kernels", bench.Config{Targets: []string{"gfx1030"}, Repeat: 10}) {
		fmt.Println(row.Kernel, row.Ratio(), row.Err)
	}
}

func smallRows(t *testing.T, dir string) []bench.Row {
	t.Helper()
	testenv.Tool(t, "glslang", "glslangValidator")
	return slices.Collect(bench.Run(t.Context(), testdevice.Runner(t), dir, bench.Config{Targets: []string{"gfx1030"}, Job: "job.json", Repeat: 2}))
}

func TestTranslationsAgreeWithNativeShaders(t *testing.T) {
	rows := smallRows(t, testenv.Testdata("kernels"))
	if len(rows) != 8 {
		t.Errorf("got %d kernels, want 8", len(rows))
	}
	for _, row := range rows {
		if row.Err != nil || row.Native.Run <= 0 || row.Translated.Run <= 0 || row.Translated.Compile <= 0 {
			t.Errorf("%+v", row)
		}
	}
}

func TestDisagreementIsReported(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Testdata("kernels", "saxpy"))); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "native.comp"), []byte("#version 460\nlayout(local_size_x = 64) in;\nvoid main() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if rows := smallRows(t, dir); len(rows) != 1 || rows[0].Err == nil || !strings.Contains(rows[0].Err.Error(), "buffer y differs") {
		t.Errorf("got %+v", rows)
	}
}
