package runner_test

import (
	"fmt"
	"log"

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
