// Package validate asks Khronos' spirv-val whether a module is valid for Vulkan 1.3.
package validate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/wavelift/wavelift/spirv"
)

// Verdict is the answer about one module.
type Verdict uint8

// The verdicts. The zero value is Unavailable, so that no answer never reads as valid.
const (
	Unavailable Verdict = iota // the validator is missing, crashed, timed out or gave no verdict
	Valid
	Invalid
)

// String returns "valid", "invalid" or "unavailable".
func (v Verdict) String() string {
	switch v {
	case Valid:
		return "valid"
	case Invalid:
		return "invalid"
	}
	return "unavailable"
}

// Result is a verdict with its reason.
type Result struct {
	Verdict Verdict
	Message string // the validator's complaint, or why it is unavailable; empty when valid
}

// Validator runs spirv-val. Get one from [Find]. It is safe for concurrent use.
type Validator struct {
	// Timeout limits each run. Zero means one minute.
	Timeout time.Duration

	path string
	err  error
}

const (
	program     = "spirv-val"
	overrideVar = "WAVELIFT_SPIRV_VAL"
)

// Find looks for spirv-val at $WAVELIFT_SPIRV_VAL, then in Bin or bin under
// $VULKAN_SDK, then on PATH. When $WAVELIFT_SPIRV_VAL is set but names no
// program, it looks no further. If nothing is found, every result is Unavailable.
func Find() Validator {
	if name := os.Getenv(overrideVar); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return Validator{err: fmt.Errorf("%s names no program: %w", overrideVar, err)}
		}
		return found(path)
	}
	var candidates []string
	if sdk := os.Getenv("VULKAN_SDK"); sdk != "" {
		candidates = []string{filepath.Join(sdk, "Bin", program), filepath.Join(sdk, "bin", program)}
	}
	for _, name := range append(candidates, program) {
		if path, err := exec.LookPath(name); err == nil {
			return found(path)
		}
	}
	return Validator{err: fmt.Errorf("%s is not under VULKAN_SDK or on PATH; install SPIRV-Tools or set %s", program, overrideVar)}
}

// found makes the path absolute, so that it survives a change of directory.
func found(path string) Validator {
	abs, err := filepath.Abs(path)
	return Validator{path: abs, err: err}
}

// Path returns the program that was found, or why none was.
func (v Validator) Path() (string, error) {
	if v.path == "" && v.err == nil {
		return "", errors.New("the Validator did not come from Find")
	}
	return v.path, v.err
}

// complaint starts a diagnostic about a module. Those about usage, such as an
// old version's about the target environment, have no position.
var complaint = regexp.MustCompile(`(?m)^error: (line )?\d+: `)

// Validate runs `spirv-val --target-env vulkan1.3` on the module.
func (v Validator) Validate(ctx context.Context, words []uint32) Result {
	path, err := v.Path()
	if err != nil {
		return Result{Unavailable, err.Error()}
	}
	timeout := cmp.Or(v.Timeout, time.Minute)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %v", timeout))
	defer cancel()

	var output limitedBuffer
	cmd := exec.CommandContext(ctx, path, "--target-env", "vulkan1.3", "-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input(words)), &output, &output
	cmd.WaitDelay = time.Second // a wrapper script's child may keep the pipes open
	err = cmd.Run()
	message := strings.TrimSpace(string(output))

	var exit *exec.ExitError
	switch {
	case err == nil:
		return Result{Verdict: Valid}
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.As(err, &exit) && exit.ExitCode() == 1 && complaint.MatchString(message):
		return Result{Invalid, message}
	}
	return Result{Unavailable, strings.TrimSpace(fmt.Sprintf("%s gave no verdict: %v\n%s", path, err, message))}
}

// input keeps spirv-val from reading the words as a hexadecimal dump, which it
// does when they look like text. Without the magic number, nothing else matters.
func input(words []uint32) []byte {
	data := spirv.Bytes(words)
	if len(data) > 0 && data[0] != 0x03 && data[0] != 0x07 {
		clear(data)
	}
	return data
}

// limitedBuffer keeps the start of what is written to it.
type limitedBuffer []byte

func (b *limitedBuffer) Write(p []byte) (int, error) {
	const limit = 64 << 10
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}
