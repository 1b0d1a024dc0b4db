package hip

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

// Error is a hipError_t.
type Error int32

// The codes that the runtime returns.
const (
	Success                        Error = 0 //nolint:errname // It is HIP's code for no error.
	ErrInvalidValue                Error = 1
	ErrOutOfMemory                 Error = 2
	ErrNotInitialized              Error = 3
	ErrInvalidConfiguration        Error = 9
	ErrInvalidPitchValue           Error = 12
	ErrInvalidSymbol               Error = 13
	ErrInvalidMemcpyDirection      Error = 21
	ErrInvalidDeviceFunction       Error = 98
	ErrNoDevice                    Error = 100
	ErrInvalidDevice               Error = 101
	ErrInvalidImage                Error = 200
	ErrInvalidContext              Error = 201
	ErrNoBinaryForGpu              Error = 209
	ErrUnsupportedLimit            Error = 215
	ErrFileNotFound                Error = 301
	ErrInvalidHandle               Error = 400
	ErrNotFound                    Error = 500
	ErrNotReady                    Error = 600
	ErrIllegalAddress              Error = 700
	ErrLaunchOutOfResources        Error = 701
	ErrContextIsDestroyed          Error = 709
	ErrAssert                      Error = 710
	ErrHostMemoryAlreadyRegistered Error = 712
	ErrHostMemoryNotRegistered     Error = 713
	ErrLaunchFailure               Error = 719
	ErrNotSupported                Error = 801
	ErrUnknown                     Error = 999
)

// errorNames has every code, without its prefix, since a program may ask about any.
var errorNames = map[Error]string{
	ErrInvalidValue: "InvalidValue", ErrOutOfMemory: "OutOfMemory", ErrNotInitialized: "NotInitialized", 4: "Deinitialized",
	5: "ProfilerDisabled", 6: "ProfilerNotInitialized", 7: "ProfilerAlreadyStarted", 8: "ProfilerAlreadyStopped",
	ErrInvalidConfiguration: "InvalidConfiguration", ErrInvalidPitchValue: "InvalidPitchValue", ErrInvalidSymbol: "InvalidSymbol", 17: "InvalidDevicePointer",
	ErrInvalidMemcpyDirection: "InvalidMemcpyDirection", 35: "InsufficientDriver", 52: "MissingConfiguration", 53: "PriorLaunchFailure",
	ErrInvalidDeviceFunction: "InvalidDeviceFunction", ErrNoDevice: "NoDevice", ErrInvalidDevice: "InvalidDevice", ErrInvalidImage: "InvalidImage",
	ErrInvalidContext: "InvalidContext", 202: "ContextAlreadyCurrent", 205: "MapFailed", 206: "UnmapFailed",
	207: "ArrayIsMapped", 208: "AlreadyMapped", ErrNoBinaryForGpu: "NoBinaryForGpu", 210: "AlreadyAcquired",
	211: "NotMapped", 212: "NotMappedAsArray", 213: "NotMappedAsPointer", 214: "ECCNotCorrectable",
	ErrUnsupportedLimit: "UnsupportedLimit", 216: "ContextAlreadyInUse", 217: "PeerAccessUnsupported", 218: "InvalidKernelFile",
	219: "InvalidGraphicsContext", 300: "InvalidSource", ErrFileNotFound: "FileNotFound", 302: "SharedObjectSymbolNotFound",
	303: "SharedObjectInitFailed", 304: "OperatingSystem", ErrInvalidHandle: "InvalidHandle", 401: "IllegalState",
	ErrNotFound: "NotFound", ErrNotReady: "NotReady", ErrIllegalAddress: "IllegalAddress", ErrLaunchOutOfResources: "LaunchOutOfResources",
	702: "LaunchTimeOut", 704: "PeerAccessAlreadyEnabled", 705: "PeerAccessNotEnabled", 708: "SetOnActiveProcess",
	ErrContextIsDestroyed: "ContextIsDestroyed", ErrAssert: "Assert", ErrHostMemoryAlreadyRegistered: "HostMemoryAlreadyRegistered", ErrHostMemoryNotRegistered: "HostMemoryNotRegistered",
	ErrLaunchFailure: "LaunchFailure", 720: "CooperativeLaunchTooLarge", ErrNotSupported: "NotSupported", 900: "StreamCaptureUnsupported",
	901: "StreamCaptureInvalidated", 902: "StreamCaptureMerge", 903: "StreamCaptureUnmatched", 904: "StreamCaptureUnjoined",
	905: "StreamCaptureIsolation", 906: "StreamCaptureImplicit", 907: "CapturedEvent", 908: "StreamCaptureWrongThread",
	910: "GraphExecUpdateFailure", ErrUnknown: "Unknown", 1052: "RuntimeMemory", 1053: "RuntimeOther",
}

// Known reports whether HIP has such a code.
func (e Error) Known() bool { return e == Success || errorNames[e] != "" }

// Name is the enumerator's.
func (e Error) Name() string {
	switch {
	case e == Success:
		return "hipSuccess"
	case !e.Known():
		return ErrUnknown.Name()
	}
	return "hipError" + errorNames[e]
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// Error describes the code in words.
func (e Error) Error() string {
	switch e {
	case Success:
		return "no error"
	case ErrInvalidValue:
		return "invalid argument"
	case ErrAssert:
		return "an assertion failed in a kernel"
	case ErrUnknown:
		return "unknown error"
	}
	if !e.Known() {
		return ErrUnknown.Error()
	}
	return strings.ToLower(wordStart.ReplaceAllString(errorNames[e], "$1 $2"))
}

// explainedError is a code that would leave a user guessing, with the message that is printed for it.
type explainedError struct {
	code    Error
	message string
}

func (e *explainedError) Error() string { return e.message }

func explain(code Error, format string, args ...any) error {
	return &explainedError{code, fmt.Sprintf(format, args...)}
}

// check gives a code unless a condition holds.
func check(ok bool, otherwise Error) error {
	if ok {
		return nil
	}
	return otherwise
}

// code gives the code for an error, and prints what the code cannot say.
func (r *Runtime) code(err error) Error {
	if err == nil {
		return Success
	}
	if code, ok := errors.AsType[Error](err); ok {
		return code
	}
	if _, ok := errors.AsType[*runner.FaultError](err); ok {
		return r.reportFaults(err)
	}
	e, ok := errors.AsType[*explainedError](err)
	switch {
	case ok:
	case errors.Is(err, runner.ErrNoMemory):
		r.note("%v", err)
		return ErrOutOfMemory
	case errors.Is(err, runner.ErrJob):
		r.note("%v", err)
		return ErrInvalidValue
	default:
		e = &explainedError{ErrLaunchFailure, err.Error()}
	}
	r.sayOnce(e.message, fmt.Sprintf("%s (%s)", e.message, e.code.Name()))
	return e.code
}

// reportFaults prints each of some joined faults, and gives the code of the first.
func (r *Runtime) reportFaults(err error) (first Error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for i, one := range joined.Unwrap() {
			if code := r.code(one); i == 0 {
				first = code
			}
		}
		return first
	}
	f, _ := errors.AsType[*runner.FaultError](err)
	switch first = ErrIllegalAddress; {
	case f.Assertion != "":
		first = ErrAssert
	case f.Trap != nil:
		first = ErrLaunchFailure
	}
	r.say(fmt.Sprintf("kernel %s: %s (%s)", demangle.Filter(f.Kernel), f.Cause(), first.Name()))
	return first
}

// launchError explains why a kernel cannot be launched, on one line.
func launchError(kernel string, err error) error {
	kernel = demangle.Filter(kernel)
	switch refused, ok := errors.AsType[*translate.RefusedError](err); {
	case ok && len(refused.Blockers) > 1:
		return explain(ErrNotSupported, "kernel %s is refused: %v; and %d more", kernel, refused.Blockers[0], len(refused.Blockers)-1)
	case ok:
		return explain(ErrNotSupported, "kernel %s is %v", kernel, refused)
	case errors.Is(err, runner.ErrNeedsJob):
		return explain(ErrNotSupported, "kernel %s is refused: it uses textures or surfaces, or has too many arguments: %v", kernel, err)
	case errors.Is(err, runner.ErrNoMemory), errors.Is(err, runner.ErrUnavailable):
		return explain(ErrLaunchOutOfResources, "kernel %s cannot run: %v", kernel, err)
	case errors.Is(err, runner.ErrJob):
		return explain(ErrInvalidConfiguration, "kernel %s cannot be launched: %s", kernel, strings.TrimPrefix(err.Error(), runner.ErrJob.Error()+": "))
	}
	return explain(ErrLaunchFailure, "kernel %s cannot run: %v", kernel, err)
}
