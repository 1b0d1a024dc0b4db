// Probe exits with status 0 if the device that tests would use is fit for them.
package main

import (
	"fmt"
	"log"

	"github.com/wavelift/wavelift/validate/runner"
)

func main() {
	log.SetFlags(0)
	r, err := runner.Open(runner.Config{})
	if err != nil {
		log.Fatal(err)
	}
	info := r.Info()
	r.Close()
	if info.Unfit != "" {
		log.Fatal(info.Unfit)
	}
	fmt.Printf("testing on %s, %s\n", info.Name, info.Driver)
}
