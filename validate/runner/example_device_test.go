package runner_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/validate/runner"
)

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleDevice() {
	ctx, le := context.Background(), binary.LittleEndian
	r := check(runner.Open(runner.Config{}))
	defer r.Close()
	device := check(r.NewDevice(runner.DeviceConfig{}))
	defer device.Close()

	module := check(load.OpenModule(bytes.NewReader(check(os.ReadFile("../../testdata/kernels/saxpy/gfx1030.hsaco"))), "", load.Options{}))
	saxpy := check(device.Load(ctx, module)).Kernel(module.Kernels[0].Program)
	x, y := check(device.Allocate(4, runner.SharedMemory)), check(device.Allocate(4, runner.SharedMemory))
	le.PutUint32(x.Host, math.Float32bits(3))
	le.PutUint32(y.Host, math.Float32bits(1))

	args := check(binary.Append(nil, le, struct {
		X, Y uint64
		A    float32
		N    uint32
	}{x.Address, y.Address, 2, 1}))
	for range 10 {
		if err := saxpy.Launch(ctx, &runner.Launch{Grid: [3]uint32{64}, Group: [3]uint32{64}, Args: args}); err != nil {
			log.Print(err)
		}
	}
	err := device.Finish(ctx)
	fmt.Println(math.Float32frombits(le.Uint32(y.Host)), err)
}
