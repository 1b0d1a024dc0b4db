package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
)

// An example with an output comment could not skip on a machine without a device.
func TestExampleExecute(t *testing.T) { wantOutput(t, ExampleRunner_Execute, "y[1023] = 4\n") }

func TestExampleDevice(t *testing.T) { wantOutput(t, ExampleDevice, "61 <nil>\n") }

func wantOutput(t *testing.T, example func(), want string) {
	testdevice.Runner(t)
	out, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	stdout := os.Stdout
	os.Stdout = out
	example()
	os.Stdout = stdout
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(out.Name()); err != nil || string(got) != want {
		t.Errorf("it printed %q (%v)", got, err)
	}
}
