package runner_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"math"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

// Translate for a device, bind from the reflection, and dispatch. It prints 2 × 1.5 + 1.
func ExampleRunner_Execute() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	kernel, err := load.One(load.File("../../testdata/kernels/saxpy/gfx1030.hsaco", load.Options{}), "saxpy", "")
	check(err)
	device, err := runner.Open(runner.Config{})
	check(err)
	defer device.Close()

	filled := func(name string, value float32) runner.Buffer {
		return runner.Buffer{Name: name, Data: binary.LittleEndian.AppendUint32(nil, math.Float32bits(value)), Tile: true, Size: 4096}
	}
	job := &runner.Job{
		Grid: [3]uint32{1024}, Group: [3]uint32{256},
		Buffers: []runner.Buffer{filled("x", 1.5), filled("y", 1)},
		Args:    []runner.Arg{{Buffer: "x"}, {Buffer: "y"}, runner.Scalar[float32](2), runner.Scalar[uint32](1024)},
	}
	options, err := device.Options(kernel.Program, job, translate.Options{})
	check(err)
	module, err := translate.Translate(kernel.Program, options)
	check(err)
	result, err := device.Execute(context.Background(), kernel.Program, job, module.Words, &module.Reflection)
	check(err)
	fmt.Println("y[1023] =", math.Float32frombits(binary.LittleEndian.Uint32(result.Buffers["y"][4092:])))
}
