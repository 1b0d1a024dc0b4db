package roundtrip

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

// markUndefined finds the quads in which a derivative may follow a discard,
// which GLSL leaves undefined: those whose depth differs without discards, and
// those with a helper invocation, whose discard would leave no trace.
func (n *native) markUndefined(ctx context.Context, s *scene, want results) error {
	if s.draw == nil || s.pixel().shader.Undiscarding == nil {
		return nil
	}
	depth := s.draw.depth.block
	depthWith := func(words []uint32, entryPoint string) ([]byte, error) {
		other := *s
		other.stages = append(slices.Clone(s.stages[:len(s.stages)-1]), &stage{shader: &source.Shader{Words: words, EntryPoint: entryPoint, Model: spirv.ExecutionModelFragment}})
		out, err := n.run(ctx, &other)
		return out[depth], err
	}
	kept, err := depthWith(s.pixel().shader.Undiscarding, s.pixel().shader.EntryPoint)
	if err != nil {
		return err
	}
	words, err := helperFinder()
	if err != nil {
		return err
	}
	helped, err := depthWith(words, "main")
	if err != nil {
		return err
	}
	clear(s.draw.undefined[:])
	for i, c := range depth.cells {
		if !bytes.Equal(c.bytes(want[depth]), c.bytes(kept)) || le.Uint32(c.bytes(helped)) == 0 {
			s.draw.undefined[quad(i)] = true
		}
	}
	return nil
}

// helperFinder makes a fragment shader that writes a depth of 0 beside a helper invocation, and 1 elsewhere.
func helperFinder() ([]uint32, error) {
	b := spirv.NewBuilder(spirv.Version15)
	b.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	main := b.Function(b.TypeVoid(), spirv.FunctionControlNone, b.TypeFunction(b.TypeVoid()))
	b.EntryPoint(spirv.ExecutionModelFragment, main, "main")
	b.ExecutionMode(main, spirv.ExecutionModeOriginUpperLeft())
	b.ExecutionMode(main, spirv.ExecutionModeDepthReplacing())
	b.Label()
	builtIn := func(class spirv.StorageClass, t spirv.Type, which spirv.BuiltIn) spirv.Value {
		v := b.Variable(b.TypePointer(class, t), class)
		b.Decorate(v, spirv.DecorationBuiltIn(which))
		return v
	}
	f32, zero, one := b.TypeFloat(32), b.Constant(b.TypeFloat(32), 0), b.Constant(b.TypeFloat(32), uint64(math.Float32bits(1)))
	helper := b.Load(b.TypeBool(), builtIn(spirv.StorageClassInput, b.TypeBool(), spirv.BuiltInHelperInvocation))
	alone := b.FOrdEqual(b.TypeBool(), b.FwidthFine(f32, b.Select(f32, helper, one, zero)), zero)
	b.Store(builtIn(spirv.StorageClassOutput, f32, spirv.BuiltInFragDepth), b.Select(f32, alone, one, zero))
	b.Return()
	b.FunctionEnd()
	return b.Finish()
}
