package roundtrip_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wavelift/wavelift/validate/roundtrip"
)

func ExampleFind() {
	cases, err := roundtrip.Find("../../testdata/shaders/src", "../../testdata/shaders/store/gfx1030")
	if err != nil {
		log.Fatal(err)
	}
	shaders := 0
	for _, c := range cases {
		shaders += c.Shaders
	}
	fmt.Println(len(cases), "cases for", shaders, "shaders, from", cases[0].Name, "on")
	// Output: 41 cases for 45 shaders, from array_copy on
}

func ExampleTester_Run() {
	cases, err := roundtrip.Find("src", "store/gfx1030")
	if err != nil {
		log.Fatal(err)
	}
	tester, err := roundtrip.Open(roundtrip.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer tester.Close()
	for _, c := range cases {
		if report, err := tester.Run(context.Background(), c); err == nil {
			fmt.Println(c.Name, report.Verdict, report.Reason)
		}
	}
}
