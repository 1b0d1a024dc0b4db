package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/wavelift/wavelift/validate"
)

// validate keeps an invalid module from the driver, which may crash on it.
func (r *Runner) validate(ctx context.Context, result *Result) error {
	if len(result.Words) == 0 {
		return fmt.Errorf("%w: it is empty", ErrInvalid)
	}
	if r.validator == nil {
		result.Unvalidated = errors.New("validation is turned off")
		return nil
	}
	switch answer := r.validator.Validate(ctx, result.Words); answer.Verdict {
	case validate.Invalid:
		return fmt.Errorf("%w: %s", ErrInvalid, answer.Message)
	case validate.Unavailable:
		result.Unvalidated = errors.New(answer.Message)
	}
	return nil
}
