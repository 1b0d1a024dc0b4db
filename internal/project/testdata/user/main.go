// This program stands for another module that uses wavelift.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
)

func main() {
	e, err := load.One(load.File(os.Args[1], load.Options{}), "", "")
	if err != nil {
		log.Fatal(err)
	}
	result, err := translate.Translate(e.Program, translate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirv.Parse(result.Words)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("SPIR-V", module.Version, "for", result.Reflection.Arch)
}
