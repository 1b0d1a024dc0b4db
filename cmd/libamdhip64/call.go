package main

// #include "abi.h"
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/wavelift/wavelift/cmd/internal/version"
	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
)

var rt = hip.New(hip.Host{
	Major: int(C.wavelift_hip_major), Stdout: stdio(0), Stderr: stdio(1), Build: buildStamp(), Opened: func() { C.wavelift_opened() },
	Inherited: func() bool { return bool(C.wavelift_inherited) },
	Mapped: func(at hip.Pointer, size uint64) bool {
		return bool(C.wavelift_mapped(C.uint64_t(at), C.uint64_t(size)))
	},
})

// These fail to compile unless the structures that C and Go share have the same size in both.
var (
	_ [unsafe.Sizeof(hip.Thread{})]byte = [C.sizeof_struct_thread]byte{}
	_ [unsafe.Sizeof(hip.Launch{})]byte = [C.sizeof_struct_launch]byte{}
)

// buildStamp adds the library's size and time to the version, which a build from a changed tree shares with others.
func buildStamp() string {
	file, err := os.Stat(C.GoString(C.wavelift_library()))
	if err != nil {
		return version.String()
	}
	return fmt.Sprint(version.String(), " ", file.Size(), file.ModTime().UnixNano())
}

// stdio is C's stdout, or its stderr.
type stdio C.int

func (s stdio) Write(text []byte) (int, error) {
	C.wavelift_print(C.int(s), (*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.size_t(len(text)))
	return len(text), nil
}

func thread() *hip.Thread { return (*hip.Thread)(unsafe.Pointer(C.wavelift_thread())) }

func call(work func() error) int32 { return int32(rt.Call(thread(), work)) }

func answer(work func() error) int32 { return int32(rt.Answer(thread(), work)) }

func stream(handle uint64) hip.Stream { return rt.Resolve(thread(), hip.Stream(handle)) }

func valid(ok bool) error {
	if ok {
		return nil
	}
	return hip.ErrInvalidValue
}

type integer interface {
	~int32 | ~uint32 | ~uint64
}

// set stores a result where the program asked for it.
func set[T any](into *T, value T) error {
	if into != nil {
		*into = value
	}
	return valid(into != nil)
}

// give stores the result of work, which it does only if there is somewhere to store it.
func give[To, From integer](into *To, work func() (From, error)) error {
	if into == nil {
		return hip.ErrInvalidValue
	}
	value, err := work()
	*into = To(value)
	return err
}

// setBoth stores those of two results that the program asked for.
func setBoth[T any](first, second *T, a, b T, err error) error {
	if err == nil {
		_, _ = set(first, a), set(second, b)
	}
	return err
}

// setText stores as much of a text as fits before a zero.
func setText(into *byte, room int32, text string) error {
	if into == nil || room <= 0 {
		return hip.ErrInvalidValue
	}
	buffer := unsafe.Slice(into, room)
	buffer[copy(buffer[:room-1], text)] = 0
	return nil
}

var texts sync.Map

// lasting gives a C string that is never freed, and is the same for the same text.
func lasting(text string) *C.char {
	kept, ok := texts.Load(text)
	if !ok {
		kept, _ = texts.LoadOrStore(text, C.CString(text))
	}
	return kept.(*C.char)
}

//export waveliftExit
func waveliftExit() { rt.Exit() }

//export hipGetErrorName
func hipGetErrorName(code int32) *C.char { return lasting(hip.Error(code).Name()) }

//export hipGetErrorString
func hipGetErrorString(code int32) *C.char { return lasting(hip.Error(code).Error()) }

//export waveliftAnswer
func waveliftAnswer(code int32) int32 {
	return answer(func() error { return hip.Error(code) })
}

//export waveliftUnsupported
func waveliftUnsupported(name *C.char) int32 {
	return answer(func() error { return hip.Unsupported(C.GoString(name)) })
}

//export hipDrvGetErrorName
func hipDrvGetErrorName(code int32, text **C.char) int32 {
	return answer(func() error { return cmp.Or(valid(hip.Error(code).Known()), set(text, hipGetErrorName(code))) })
}

//export hipDrvGetErrorString
func hipDrvGetErrorString(code int32, text **C.char) int32 {
	return answer(func() error { return cmp.Or(valid(hip.Error(code).Known()), set(text, hipGetErrorString(code))) })
}
