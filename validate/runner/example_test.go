package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

func ExampleReadJob() {
	job, err := runner.ReadJob("../../testdata/kernels/saxpy/job.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.Kernel, job.Grid, job.Buffers[0].Name, len(job.Buffers[0].Data))
	// Output: saxpy [1024 1 1] x 4000
}

func ExampleRunner_Run() {
	e, err := load.One(load.File("saxpy.hsaco", load.Options{}), "saxpy", "")
	if err != nil {
		log.Fatal(err)
	}
	r, err := runner.Open(runner.Config{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := r.Run(context.Background(), e.Program, &runner.Job{
		Grid: [3]uint32{1024}, Group: [3]uint32{256},
		Buffers: []runner.Buffer{{Name: "x", Data: []byte{0, 0, 0x80, 0x3f}, Tile: true, Size: 4096}, {Name: "y", Size: 4096}},
		Args:    []runner.Arg{{Buffer: "x"}, {Buffer: "y"}, runner.Scalar[float32](2), runner.Scalar[uint32](1024)},
	}, translate.Options{})
	r.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x in %v\n", result.Buffers["y"][:4], result.Times[0])
}
