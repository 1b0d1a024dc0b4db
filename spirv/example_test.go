package spirv_test

import (
	"fmt"
	"log"

	"github.com/wavelift/wavelift/spirv"
)

// A compute shader that doubles a 64-bit counter. The buffer is declared where
// it is first needed; the capabilities and the interface follow by themselves.
func Example() {
	b := spirv.NewBuilder(spirv.Version16)
	b.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)

	main := b.Function(b.TypeVoid(), spirv.FunctionControlNone, b.TypeFunction(b.TypeVoid()))
	b.EntryPoint(spirv.ExecutionModelGLCompute, main, "main")
	b.ExecutionMode(main, spirv.ExecutionModeLocalSize(1, 1, 1))
	b.Label()

	const class = spirv.StorageClassStorageBuffer
	u64 := b.TypeInt(64, 0)
	block := b.TypeStruct(u64)
	b.Decorate(block, spirv.DecorationBlock())
	b.MemberDecorate(block, 0, spirv.DecorationOffset(0))
	buffer := b.Variable(b.TypePointer(class, block), class)
	b.Decorate(buffer, spirv.DecorationDescriptorSet(0))
	b.Decorate(buffer, spirv.DecorationBinding(0))

	counter := b.AccessChain(b.TypePointer(class, u64), buffer, b.ConstU32(0))
	old := b.Load(u64, counter, spirv.MemoryAccess{}.Aligned(8))
	b.Store(counter, b.IAdd(u64, old, old))
	b.Return()
	b.FunctionEnd()

	words, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirv.Parse(words)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(module)
	// Output:
	// OpCapability Shader
	// OpCapability Int64
	// OpMemoryModel Logical GLSL450
	// OpEntryPoint GLCompute %3 "main" %8
	// OpExecutionMode %3 LocalSize 1 1 1
	// OpDecorate %6 Block
	// OpMemberDecorate %6 0 Offset 0
	// OpDecorate %8 DescriptorSet 0
	// OpDecorate %8 Binding 0
	// %1 = OpTypeVoid
	// %2 = OpTypeFunction %1
	// %5 = OpTypeInt 64 0
	// %6 = OpTypeStruct %5
	// %7 = OpTypePointer StorageBuffer %6
	// %8 = OpVariable %7 StorageBuffer
	// %9 = OpTypePointer StorageBuffer %5
	// %10 = OpTypeInt 32 0
	// %11 = OpConstant %10 0
	// %3 = OpFunction %1 None %2
	// %4 = OpLabel
	// %12 = OpAccessChain %9 %8 %11
	// %13 = OpLoad %5 %12 Aligned 8
	// %14 = OpIAdd %5 %13 %13
	// OpStore %12 %14
	// OpReturn
	// OpFunctionEnd
}

func ExampleCheck() {
	b := spirv.NewBuilder(spirv.Version16)
	b.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	length := b.NewValue() // reserved, and then forgotten
	b.TypeArray(b.TypeFloat(32), length)
	words, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(spirv.Check(words))
	// Output: spirv: OpTypeArray at word 13 uses %1, which is never defined
}
