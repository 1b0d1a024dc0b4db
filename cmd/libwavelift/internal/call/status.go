package call

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
)

// Status is a wavelift_status, though not by number.
type Status uint8

// The statuses.
const (
	OK Status = iota
	Refused
	BadCall
	BadProgram
	BadContext
	BadOptions
	StoreFailed
	Bug
	NumStatuses
)

type statusError struct {
	error
	status Status
}

func (e *statusError) Unwrap() error { return e.error }

// as gives an error a status, unless it is nil or has one.
func as(status Status, err error) error {
	if _, has := errors.AsType[*statusError](err); has || err == nil {
		return err
	}
	return &statusError{err, status}
}

// Guard does some work, and turns its error or its panic into a result.
func Guard(work func() (Result, error)) (result Result) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case cabi.Error:
			result = Result{Status: BadCall, Message: fault.Error()}
		case interface{ Addr() uintptr }:
			result = Result{Status: BadCall, Message: fmt.Sprintf("an argument leads to %#x, which cannot be read", fault.Addr())}
		default:
			result = failed(&translate.MalformedError{Err: fmt.Errorf("panic: %v\n%s", fault, debug.Stack())})
		}
	}()
	result, err := work()
	if err != nil {
		return failed(err)
	}
	return result
}

func failed(err error) Result {
	result := Result{Status: Bug, Message: err.Error()}
	if e, ok := errors.AsType[*translate.RefusedError](err); ok {
		result.Status, result.Blockers = Refused, e.Blockers
	} else if e, ok := errors.AsType[*isa.ArchError](err); ok && e.Unsupported {
		result.Status, result.Blockers = Refused, []translate.Blocker{{Reason: e.Error()}}
	} else if e, ok := errors.AsType[*statusError](err); ok {
		result.Status = e.status
	} else if e, ok := errors.AsType[*translate.OptionError](err); ok {
		switch e.Option {
		case "program", "programs":
			result.Status = BadProgram
		case "context":
			result.Status = BadContext
		default:
			result.Status = BadOptions
		}
	}
	return result
}
