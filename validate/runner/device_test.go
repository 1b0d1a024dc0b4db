package runner

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate/reflection"
)

func newTestDevice(t testing.TB, c DeviceConfig) *Device {
	r, err := Open(Config{})
	if err != nil {
		testenv.Skip(t, "%v", err)
	}
	t.Cleanup(r.Close)
	d := succeed(r.NewDevice(c))(t)
	t.Cleanup(d.Close)
	return d
}

func succeed[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func noError(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func loadKernel(t testing.TB, d *Device, path string) *Kernel {
	m := succeed(load.OpenModule(bytes.NewReader(succeed(os.ReadFile(path))(t)), "", load.Options{}))(t)
	return succeed(d.Load(t.Context(), m))(t).Kernel(m.Kernels[0].Program)
}

// saxpyOfOne adds 2x to y, in one element.
func saxpyOfOne(x, y uint64) *Launch {
	args, _ := binary.Append(nil, le, []uint64{x, y, 1<<32 | uint64(math.Float32bits(2))})
	return &Launch{Grid: [3]uint32{64}, Group: [3]uint32{64}, Args: args}
}

// On lavapipe, the host's view of memory always lies at its device address. This takes the path of a driver where it cannot.
func TestSharedMemoryThroughThePageTable(t *testing.T) {
	d := newTestDevice(t, DeviceConfig{})
	k := loadKernel(t, d, testenv.Testdata("kernels", "saxpy", "gfx1030.hsaco"))
	x := succeed(d.Allocate(4, DeviceMemory))(t)
	noError(t, d.Fill(Place{Address: x.Address}, Row(4), math.Float32bits(3)))
	addressing := func(l *Launch) reflection.Addressing {
		return succeed(k.Prepare(t.Context(), l))(t).Reflection.Addressing
	}

	// A stray block's guest addresses differ from the device's. They need not be the host's for that.
	d.strayBy = 1 << 46
	y := succeed(d.Allocate(40<<20, SharedMemory))(t)
	later := succeed(d.Allocate(40<<20, DeviceMemory))(t)
	end := y.Host[y.Size-4:]
	le.PutUint32(end, math.Float32bits(1))
	noError(t, d.Copy(t.Context(), Place{Address: later.Address}, Place{Address: x.Address}, Row(4)))
	for _, from := range []*Memory{x, later} {
		noError(t, k.Launch(t.Context(), saxpyOfOne(from.Address, y.Address+y.Size-4)))
	}
	noError(t, d.Finish(t.Context()))
	if got := math.Float32frombits(le.Uint32(end)); got != 13 || addressing(saxpyOfOne(0, 0)) != reflection.Paged {
		t.Errorf("y is %v under %s addressing", got, addressing(saxpyOfOne(0, 0)))
	}
	if y.Free(); addressing(saxpyOfOne(0, 0)) != reflection.Direct {
		t.Error("kernels still pay for the page table")
	}
}

func TestCopiesMayOverlap(t *testing.T) {
	d := newTestDevice(t, DeviceConfig{})
	m, text := succeed(d.Allocate(10, DeviceMemory))(t), []byte("0123456789")
	noError(t,
		d.Copy(t.Context(), Place{Address: m.Address}, Place{Host: text}, Row(10)),
		d.Copy(t.Context(), Place{Address: m.Address + 1}, Place{Address: m.Address}, Row(7)),
		d.Copy(t.Context(), Place{Host: text}, Place{Address: m.Address}, Row(10)))
	if string(text) != "0012345689" {
		t.Errorf("it holds %s", text)
	}
	if err := d.Fill(Place{Address: m.Address + 1}, Row(10), 0); !errors.Is(err, ErrJob) {
		t.Errorf("a fill past the end gives %v", err)
	}
}

func TestFreedMemoryIsReused(t *testing.T) {
	d := newTestDevice(t, DeviceConfig{})
	before := d.Capacity()
	for i := range uint64(200) {
		m := succeed(d.Allocate(1+i%7*(5<<20), DeviceMemory))(t)
		if found, offset := d.Find(m.Address + m.Size - 1); found != m || offset != m.Size-1 {
			t.Fatalf("the last byte of %+v is at %d of %+v", m, offset, found)
		}
		m.Free()
	}
	if noError(t, d.Finish(t.Context())); d.Capacity() != before || len(d.blocks) > 2 {
		t.Errorf("%d blocks are left, and the capacity went from %v to %v", len(d.blocks), before, d.Capacity())
	}
}

// The kernel follows the device library's protocol by itself, so it has no stand-in, and waits for the host.
func TestTheHostAnswersARunningKernel(t *testing.T) {
	var out strings.Builder
	d := newTestDevice(t, DeviceConfig{Stdout: &out})
	k := loadKernel(t, d, compileOpenCL(t, "testdata/hostcall.cl"))
	results := succeed(d.Allocate(8, SharedMemory))(t)
	// Reading the clock must not wait for the kernel that comes after, since that waits for the host.
	start := succeed(d.Stamp())(t)
	noError(t, k.Launch(t.Context(), &Launch{Grid: [3]uint32{1}, Group: [3]uint32{1}, Args: le.AppendUint64(nil, results.Address)}))
	end := succeed(d.Stamp())(t)
	noError(t, d.Finish(t.Context()))
	if elapsed, ok := d.Between(start, end); !ok || elapsed <= 0 {
		t.Errorf("it took %v", elapsed)
	}
	if want := strings.Repeat("n=-7\n", 3); out.String() != want || le.Uint64(results.Host) != uint64(len(want)) {
		t.Errorf("it printed %q, and printf returned %d in all", out.String(), le.Uint64(results.Host))
	}
}

func compileOpenCL(t *testing.T, source string) string {
	object := filepath.Join(t.TempDir(), "kernel.hsaco")
	out, err := exec.Command(testenv.Tool(t, "clang-22"), "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-cl-std=CL2.0", "-nogpulib", "-O2", source, "-o", object).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return object
}

func BenchmarkWarmLaunch(b *testing.B) {
	d := newTestDevice(b, DeviceConfig{})
	k, m := loadKernel(b, d, testenv.Testdata("kernels", "saxpy", "gfx1030.hsaco")), succeed(d.Allocate(4, DeviceMemory))(b)
	l := saxpyOfOne(m.Address, m.Address)
	noError(b, k.Launch(b.Context(), l), d.Finish(b.Context()))
	b.ReportAllocs()
	for b.Loop() {
		noError(b, k.Launch(b.Context(), l))
	}
	noError(b, d.Finish(b.Context()))
}
