package runner

import (
	"errors"
	"fmt"
	"os"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Offer describes a device that is not open.
type Offer struct {
	Info
	// Default marks the device that [Open] takes for the zero [Config].
	Default bool
	// Models is empty if the device cannot be opened.
	Models []ModelOffer
}

// ModelOffer says in words whether a device allows a wave model in compute programs.
type ModelOffer struct {
	Wave    isa.Wave
	Model   reflection.WaveModel
	Verdict string
}

// Devices lists the devices in the loader's order. Its errors wrap
// [ErrUnavailable]. If [Open] would find none to take, it returns both.
func Devices() ([]Offer, error) {
	instance, err := vulkan.NewInstance()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer instance.Close()
	adapters, err := instance.Adapters()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	best, err := pick(adapters, os.Getenv(DeviceVariable))
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	var offers []Offer
	for _, a := range adapters {
		offer := Offer{Info: describe(a), Default: a == best}
		if a.APIVersion < vulkan.Version13 {
			offer.Unfit = "it is older than Vulkan 1.3"
		} else {
			offer.Models = modelsOn(offer.Device)
		}
		offers = append(offers, offer)
	}
	return offers, err
}

// modelsOn asks the translator, so that the answer cannot differ from what it does.
func modelsOn(d translate.Device) []ModelOffer {
	var all []ModelOffer
	for _, wave := range []isa.Wave{isa.Wave32, isa.Wave64} {
		for _, model := range []reflection.WaveModel{reflection.Lane, reflection.Split, reflection.Whole} {
			all = append(all, ModelOffer{wave, model, verdict(wave, translate.Options{Model: model, Device: d})})
		}
	}
	return all
}

// tryOut translates a program in which each lane stores a word: a ballot if
// lanes are to depend on each other, and else its own number.
func tryOut(wave isa.Wave, dependent bool, o translate.Options) (*translate.Result, error) {
	v0, v1, s0 := isa.Operand{Kind: isa.Vector}, isa.Operand{Kind: isa.Vector, Reg: 1}, isa.Operand{Kind: isa.Scalar}
	ballot, stored := isa.Operand{Kind: isa.Scalar, Reg: 2}, v0
	if dependent {
		stored = ballot
	}
	two := isa.Operand{Kind: isa.InlineInt, Value: 2}
	type args = [isa.NumRoles]isa.Operand
	p := program.Program{Context: program.DefaultContext(isa.GFX1030, program.StageCompute)}
	p.Context.Wave, p.Context.LDSBytes, o.GroupSize = wave, 0, [3]uint32{uint32(wave), 1, 1}
	for _, inst := range []isa.Inst{
		{Op: isa.VCmpLtU32, Encoding: isa.VOP3, Args: args{isa.Dst: ballot, isa.Src0: s0, isa.Src1: v0}},
		{Op: isa.VMovB32, Encoding: isa.VOP1, Args: args{isa.Dst: v1, isa.Src0: stored}},
		// A store that could be unaligned would need features of its own.
		{Op: isa.SLshlB32, Encoding: isa.SOP2, Args: args{isa.Dst: s0, isa.Src0: s0, isa.Src1: two}},
		{Op: isa.VLshlrevB32, Encoding: isa.VOP2, Args: args{isa.Dst: v0, isa.Src0: two, isa.Src1: v0}},
		{Op: isa.GlobalStoreDword, Encoding: isa.GLOBAL, Args: args{isa.Addr: v0, isa.Data: v1, isa.Base: s0}},
		{Op: isa.SEndpgm, Encoding: isa.SOPP},
	} {
		var err error
		inst.Arch, inst.Wave = p.Context.Arch, wave
		if p.Image, err = isa.Encode(p.Image, &inst); err != nil {
			return nil, err
		}
	}
	return translate.Translate(&p, o)
}

func verdict(wave isa.Wave, o translate.Options) string {
	result, err := tryOut(wave, true, o)
	if err == nil {
		if lanes := result.Reflection.Wave.LanesPerInvocation; lanes > 1 {
			return fmt.Sprintf("any program, %d lanes to an invocation", lanes)
		}
		return "any program"
	}
	if o.Model == reflection.Lane {
		if _, err = tryOut(wave, false, o); err == nil {
			return "programs in which no lane depends on another"
		}
	}
	if refused, ok := errors.AsType[*translate.RefusedError](err); ok {
		return "no: " + refused.Blockers[0].Reason
	}
	return "no: " + err.Error()
}
