package translate_test

import (
	"fmt"
	"log"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
)

func Example() {
	kernel, err := load.One(load.File("../testdata/kernels/ballot_compact/gfx1030w64.hsaco", load.Options{}), "", "")
	if err != nil {
		log.Fatal(err)
	}
	result, err := translate.Translate(kernel.Program, translate.Options{
		GroupSize: [3]uint32{128, 1, 1},
		Device:    translate.Device{SubgroupSize: 32},
	})
	if err != nil {
		log.Fatal(err)
	}
	r := result.Reflection
	fmt.Printf("%s model: %d lanes to an invocation, workgroup %v\n", r.Wave.Model, r.Wave.LanesPerInvocation, r.GroupSize)
	// Output: split model: 2 lanes to an invocation, workgroup [64 1 1]
}
