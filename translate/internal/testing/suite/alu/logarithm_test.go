package alu

import (
	"math"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/validate/runner"
)

// TestLogarithmNearOne holds a code object to a relative error where Vulkan bounds only the absolute one.
func TestLogarithmNearOne(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W32.Assemble(t, `
		s_load_dwordx2 s[0:1], s[0:1], 0
		v_lshlrev_b32 v0, 2, v0
		global_load_dword v1, v0, s[0:1]
		v_log_f32 v1, v1
		global_store_dword v0, v1, s[0:1]
		s_endpgm`, kit.Group(512, 1, 1))
	p.Kernel = &program.Kernel{
		CodeObjectVersion: 5, KernargBytes: 8, UserSGPRs: program.KernargPtr, Args: []program.Arg{{Size: 8, Kind: program.ArgGlobalBuffer}},
	}
	// The operands crowd around 1, and reach from 0.72 to 1.43.
	var operands []uint32
	for i := range 512 {
		step := float64(i-256) / 256
		operands = append(operands, math.Float32bits(float32(math.Pow(1.41, step*step*step)*(1+0.015*step*step*step*step))))
	}
	outcome, err := kit.Dispatch(t, p, &runner.Job{
		Grid: [3]uint32{512, 1, 1}, Group: [3]uint32{512, 1, 1},
		Buffers: []runner.Buffer{{Name: "x", Data: kit.Bytes(operands)}}, Args: []runner.Arg{{Buffer: "x"}},
	}, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, bits := range operands {
		x, got := float64(math.Float32frombits(bits)), float64(math.Float32frombits(outcome.Buffers["x"][i]))
		want := math.Log1p(x-1) / math.Ln2
		if ulp := math.Ldexp(1, math.Ilogb(want)-23); !(math.Abs(got-want) <= 2*ulp) {
			t.Errorf("log2(%v) is %v, want %v", x, got, want)
		}
	}
}
