package isa_test

import (
	"fmt"
	"log"

	"github.com/wavelift/wavelift/isa"
)

func Example() {
	code := []byte{
		0xf2, 0x04, 0x02, 0x56, // v_fmac_f32
		0x00, 0x00, 0x81, 0xbf, // s_endpgm
	}
	for len(code) > 0 {
		var inst isa.Inst
		if err := isa.Decode(isa.GFX1030, isa.Wave32, code, &inst); err != nil {
			log.Fatal(err)
		}
		fmt.Println(inst)
		if inst.Op == isa.VFmacF32 {
			fmt.Printf("  multiplies by %#x and adds to %v\n", inst.Args[isa.Src0].Bits(), inst.Args[isa.Src2])
		}
		code = code[inst.Size:]
	}
	// Output:
	// v_fmac_f32_e32 v1, 1.0, v2
	//   multiplies by 0x3f800000 and adds to v1
	// s_endpgm
}

func ExampleOp_Form() {
	form, _ := isa.VAddF32.Form(isa.GFX700, isa.Wave64, isa.VOP3)
	inst := form.Template
	inst.Args[isa.Src1].Neg = form.Operands[isa.Src1]&isa.AllowNeg != 0
	inst.Clamp = form.Modifiers&isa.ModClamp != 0
	code, err := isa.Encode(nil, &inst)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v\n% x\n", inst, code)
	// Output:
	// v_add_f32_e64 v0, v16, -v32 clamp
	// 00 08 06 d2 10 41 02 40
}
