package reflection

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// KeyWord is one word of a module's key: something about the draw's traced descriptors
// that is compiled into the module. The module is right for a draw in which each word has its Value.
type KeyWord struct {
	Kind KeyKind `json:"kind"`
	// Step names a step of the trace, and Binding is an index into Bindings; see each [KeyKind].
	Step    uint32 `json:"step,omitempty"`
	Mask    uint32 `json:"mask,omitempty"`
	Binding uint32 `json:"binding,omitempty"`
	// Sampler is one more than an index into Bindings, or zero.
	Sampler uint32 `json:"sampler,omitempty"`
	Value   uint32 `json:"value"`
}

// KeyKind is the way to compute a [KeyWord].
type KeyKind string

// The kinds. A null image suits any module, so where Binding has one, the word is Value.
const (
	KeyBits        KeyKind = "bits"         // the value of Step, AND Mask
	KeyImageBits   KeyKind = "image_bits"   // the same, of the image in Binding
	KeyImageNumber KeyKind = "image_number" // 0, 1 or 2 if the image in Binding has Float, Uint or Sint texels
	// KeyImageFormat and KeySampler are [Expectation.KeyValue] of the [Binding.Expectation] of the descriptor in Binding.
	// If an image's word has a Sampler, that descriptor's Gamma takes the place of the view's.
	KeyImageFormat KeyKind = "image_format"
	KeySampler     KeyKind = "sampler"
)

// KeyValue returns what a [KeyImageNumber] word is for a number type.
func (n Number) KeyValue() uint32 {
	switch n {
	case Uint:
		return 1
	case Sint:
		return 2
	}
	return 0
}

// KeyValue returns what a [KeyImageFormat] or a [KeySampler] word is for an expectation.
func (e Expectation) KeyValue() uint32 {
	value := e.Format
	for bit, set := range [...]bool{e.PartialCube, e.HalfBorder, e.Gamma == GammaSRGB, e.Gamma == GammaLinear} {
		if set {
			value |= 1 << bit
		}
	}
	return value
}

// expectation is [Binding.Expectation] of a traced binding's descriptor.
func (b *Binding) expectation(arch isa.Arch, values []uint32) Expectation {
	var words [guest.ImageWords]uint32
	for i, step := range b.Words {
		words[i] = values[step]
	}
	return b.Expectation(arch, words[:])
}

func (r *Reflection) keyWord(arch isa.Arch, k *KeyWord, values []uint32) uint32 {
	if k.Kind == KeyBits {
		return values[k.Step] & k.Mask
	}
	b := &r.Bindings[k.Binding]
	if k.Sampler != 0 {
		served := *b
		served.View.Gamma = r.Bindings[k.Sampler-1].expectation(arch, values).Gamma
		b = &served
	}
	switch found := b.expectation(arch, values); {
	case k.Kind == KeySampler:
		return found.KeyValue()
	case found == Expectation{}:
		return k.Value
	case k.Kind == KeyImageNumber:
		return found.Number.KeyValue()
	case k.Kind == KeyImageFormat:
		return found.KeyValue()
	}
	return values[k.Step] & k.Mask
}

// AppendKey appends a draw's key, given the result of [Reflection.Evaluate]. Draws with the same
// key can share a module, so a host keeps a program's modules under it.
func (r *Reflection) AppendKey(key []uint32, arch isa.Arch, values []uint32) []uint32 {
	for i := range r.Key {
		key = append(key, r.keyWord(arch, &r.Key[i], values))
	}
	return key
}

// HasKey reports whether a draw's key is the module's own. If not, [Snapshot.Observe] gives the snapshot to translate with.
func (r *Reflection) HasKey(arch isa.Arch, values []uint32) bool {
	for i := range r.Key {
		if r.keyWord(arch, &r.Key[i], values) != r.Key[i].Value {
			return false
		}
	}
	return true
}
