package validate_test

import (
	"context"
	"fmt"

	"github.com/wavelift/wavelift/validate"
)

// Only Valid is a pass: a missing validator has not approved anything.
func Example() {
	validator := validate.Find()
	result := validator.Validate(context.Background(), []uint32{0x07230203})
	if result.Verdict != validate.Valid {
		fmt.Println("not accepted") // result.Message says why
	}
	// Output: not accepted
}
