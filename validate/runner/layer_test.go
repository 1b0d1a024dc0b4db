package runner_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

func TestValidationLayerFailsOnlyTheJobAtFault(t *testing.T) {
	testdevice.NeedLayer(t)
	r := testdevice.Runner(t)
	job := &runner.Job{Grid: [3]uint32{1}, Group: [3]uint32{1}}
	// The module is valid, but its workgroup is larger than the job says, and than the device allows.
	wrong, right := testdevice.Compile(t, "testdata/empty.comp", "-DSIDE=1024"), testdevice.Compile(t, "testdata/empty.comp", "-DSIDE=1")
	// The layer would by default fall silent after ten messages of a kind.
	for range 12 {
		if _, err := r.RunPlain(t.Context(), wrong, job); !errors.Is(err, runner.ErrInvalid) || !strings.Contains(err.Error(), "VUID-RuntimeSpirv-x-06432") {
			t.Fatalf("got %v, want the layer's message", err)
		}
		if _, err := r.RunPlain(t.Context(), right, job); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDeviceNamesItsDriver(t *testing.T) {
	info := testdevice.Runner(t).Info()
	if got := info.Device.Driver; got == 0 || (got == translate.DriverLavapipe) != strings.HasPrefix(info.Driver, "llvmpipe") {
		t.Errorf("%s has the ID %d", info.Driver, got)
	}
}
