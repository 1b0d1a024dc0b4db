package runner

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

func corpusCase(t *testing.T, kernel, target string) (*program.Program, *Job) {
	e, err := load.One(load.File(testenv.Testdata("kernels", kernel, target+".hsaco"), load.Options{}), "", "")
	job, jobErr := ReadJob(testenv.Testdata("kernels", kernel, "job.json"))
	if err := errors.Join(err, jobErr); err != nil {
		t.Fatal(err)
	}
	return e.Program, job
}

func stateOf(t *testing.T, p *program.Program, job *Job) state {
	l, err := newLaunch(p, job)
	if err != nil {
		t.Fatal(err)
	}
	return l.state(addresses{buffers: map[string]uint64{"out": 0xaabbccdd00}, runtime: 0x1122334000})
}

func wantBytes(t *testing.T, what string, got []byte, want string) {
	t.Helper()
	want = strings.ReplaceAll(want, " ", "")
	if have := hex.EncodeToString(got[:len(want)/2]); have != want {
		t.Errorf("%s:\n got %s\nwant %s", what, have, want)
	}
}

// The layouts are those of LLVM's AMDGPU guide and of the HSA specification.
func TestRuntimeState(t *testing.T) {
	p, job := corpusCase(t, "ragged_grid", "gfx803") // 19×9×5 lanes in groups of 8×4×3
	p.Kernel.UserSGPRs = program.PrivateSegmentBuffer | program.DispatchPtr | program.QueuePtr | program.KernargPtr
	p.Context.UserSGPRs, p.Context.ScratchBytes, p.Context.LDSBytes = 10, 0x30, 0x180
	s := stateOf(t, p, job)
	wantBytes(t, "user data", s.userData[16:], "0040332211000000 0041332211000000 0042332211000000")
	wantBytes(t, "arguments", s.runtime[0x200:], "00ddccbbaa000000 02000000 02000000 01000000 0800 0400 0300 0300 0100 0200")
	wantBytes(t, "dimensions", s.runtime[0x200+8+64:], "0300")
	wantBytes(t, "packet", s.runtime[2:], "0300 0800 0400 0300 0000 13000000 09000000 05000000 30000000 80010000 0000000000000000 0042332211000000")
	wantBytes(t, "apertures", s.runtime[0x140:], "00000100 00000200")
}

func TestHiddenApertures(t *testing.T) {
	p, job := corpusCase(t, "generic_pointers", "gfx700")
	hidden := p.Kernel.KernargBytes - 256
	wantBytes(t, "private and shared base", stateOf(t, p, job).runtime[0x200+hidden+192:], "00000200 00000100")
}

func TestOptionsFollowFromTheJob(t *testing.T) {
	r := &Runner{info: Info{Device: translate.Device{SubgroupSize: 8, PushConstantBytes: 256, Features: []reflection.Feature{"a"}}}}
	r.adapter = &vulkan.Adapter{Limits: vk.PhysicalDeviceLimits{MaxUniformBufferRange: 1 << 16}}
	p, job := corpusCase(t, "tree_reduce", "gfx900")
	p.Context.LDSBytes = 6
	got, err := r.Options(p, job, translate.Options{Device: translate.Device{PushConstantBytes: 8}})
	want := translate.Options{
		Addressing: reflection.Paged, GroupSize: job.Group, DynamicLDS: 2 + 1024, PointerAlignment: 256, ReportMisses: true, UniformBufferBytes: 1 << 16,
		Device: translate.Device{SubgroupSize: 8, PushConstantBytes: 8, Features: []reflection.Feature{"a"}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	wantBytes(t, "the local argument", stateOf(t, p, job).runtime[0x200+16:], "08000000")

	job.Grid[0]++
	job.Args[0].Offset = 24
	if got, _ = r.Options(p, job, translate.Options{}); !got.PartialGroups || got.PointerAlignment != 8 {
		t.Errorf("partial groups %t, alignment %d", got.PartialGroups, got.PointerAlignment)
	}
}

func TestJobMustFitTheProgram(t *testing.T) {
	for want, spoil := range map[string]func(*program.Program, *Job){
		"takes 4 arguments, but the job has 3": func(_ *program.Program, j *Job) { j.Args = j.Args[:3] },
		"of 4 bytes, but the job's has 8":      func(_ *program.Program, j *Job) { j.Args[3] = Scalar(1.0) },
		"a local size goes with":               func(_ *program.Program, j *Job) { j.Args[3] = Arg{Local: 4} },
		"bytes of LDS":                         func(_ *program.Program, j *Job) { j.Args[2].Local = 1<<32 - 1 },
		"lanes that tree_reduce allows":        func(_ *program.Program, j *Job) { j.Group = [3]uint32{1 << 31, 1 << 31, 4} },
		"the program needs [8 8 1]":            func(p *program.Program, _ *Job) { p.Context.Compute.Threads = [3]uint32{8, 8, 1} },
		"the program gives no size":            func(_ *program.Program, j *Job) { j.Group = [3]uint32{} },
		"is a pixel shader":                    func(p *program.Program, _ *Job) { p.Context = program.Context{Stage: program.StagePixel} },
		"has 5 user SGPRs":                     func(p *program.Program, _ *Job) { p.Kernel, p.Context.UserSGPRs = nil, 5 },
	} {
		p, job := corpusCase(t, "tree_reduce", "gfx900")
		spoil(p, job)
		if _, err := newLaunch(p, job); !errors.Is(err, ErrJob) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPickPrefersARealGPU(t *testing.T) {
	adapters := []*vulkan.Adapter{
		{Name: "llvmpipe", Kind: vk.PhysicalDeviceTypeCpu, DriverID: vk.DriverIdMESALlvmpipe, APIVersion: vulkan.Version13},
		{Name: "Old", Kind: vk.PhysicalDeviceTypeDiscreteGpu, APIVersion: 1 << 22},
		{Name: "Model 200", Kind: vk.PhysicalDeviceTypeDiscreteGpu, APIVersion: vulkan.Version13},
		{Name: "Built in", Kind: vk.PhysicalDeviceTypeIntegratedGpu, APIVersion: vulkan.Version13},
	}
	for choice, want := range map[string]int{"": 2, "0": 0, "3": 3, "LAVAPIPE": 0, "built": 3, "200": 2, "old": -1, "4": -1} {
		got, err := pick(adapters, choice)
		if want < 0 && err == nil || want >= 0 && got != adapters[want] {
			t.Errorf("%q picks %+v, %v", choice, got, err)
		}
	}
}
