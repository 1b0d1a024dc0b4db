package census_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wavelift/wavelift/validate/census"
)

func Example() {
	const saxpy = "../../testdata/kernels/saxpy/"
	summary, err := census.Run(context.Background(), []string{saxpy + "gfx1030.hsaco", saxpy + "gfx950.hsaco"}, census.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Translated, "translated;", summary.Refusals[0].Reason)
	// Output: 1 translated; architecture gfx950 is not supported
}
