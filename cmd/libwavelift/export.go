package main

/*
#cgo !windows LDFLAGS: -lm
#include <stdlib.h>
#include "core.h"
*/
import "C"

import (
	"sync"
	"time"
	"unsafe"

	"github.com/wavelift/wavelift/cmd/internal/version"
	"github.com/wavelift/wavelift/cmd/libwavelift/internal/call"
	"github.com/wavelift/wavelift/isa/program"
)

// This fails to compile if the two limits differ.
var _ [program.MaxImageBytes]struct{} = [C.MAX_CODE_BYTES]struct{}{}

var statuses = [call.NumStatuses]C.wavelift_status{
	call.OK:          C.WAVELIFT_OK,
	call.Refused:     C.WAVELIFT_REFUSED,
	call.BadCall:     C.WAVELIFT_BAD_CALL,
	call.BadProgram:  C.WAVELIFT_BAD_PROGRAM,
	call.BadContext:  C.WAVELIFT_BAD_CONTEXT,
	call.BadOptions:  C.WAVELIFT_BAD_OPTIONS,
	call.StoreFailed: C.WAVELIFT_STORE_FAILED,
	call.Bug:         C.WAVELIFT_BUG,
}

// waveliftServe is a core_serve.
//
//export waveliftServe
func waveliftServe(p *C.wavelift_program, options, folder *C.char, out *C.wavelift_result) {
	began := time.Now()
	serve(p, options, folder, out)
	call.GiveBack(time.Since(began))
}

func serve(p *C.wavelift_program, options, folder *C.char, out *C.wavelift_result) {
	result := call.Guard(func() (call.Result, error) {
		request := call.Request{
			Code: C.GoBytes(p.code, C.int(p.code_size)), FetchShader: C.GoBytes(p.fetch_shader, C.int(p.fetch_shader_size)),
			Context: C.GoString(p.context), Name: C.GoString(p.name), Target: C.GoString(p.target), Options: C.GoString(options),
		}
		if folder != nil {
			return request.Keep(C.GoString(folder))
		}
		return request.Translate()
	})

	out.status, out.message = statuses[result.Status], C.CString(result.Message)
	out.reflection, out.key = optional(result.Reflection), optional(string(result.Key))
	words := make([]C.uint32_t, len(result.Words))
	for i, w := range result.Words {
		words[i] = C.uint32_t(w)
	}
	out.words, out.word_count = array(words)
	blockers := make([]C.wavelift_blocker, len(result.Blockers))
	for i, b := range result.Blockers {
		blockers[i] = C.wavelift_blocker{offset: C.uint32_t(b.Offset), instruction: C.CString(b.Text), reason: C.CString(b.Reason)}
	}
	out.blockers, out.blocker_count = array(blockers)
}

func optional(text string) *C.char {
	if text == "" {
		return nil
	}
	return C.CString(text)
}

// array copies items to C's heap. It goes by bytes, since a write barrier would read the junk that malloc leaves.
func array[T C.uint32_t | C.wavelift_blocker](items []T) (*T, C.size_t) {
	if len(items) == 0 {
		return nil, 0
	}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), len(items)*int(unsafe.Sizeof(items[0])))
	return (*T)(C.CBytes(bytes)), C.size_t(len(items))
}

var build = sync.OnceValue(func() *C.char { return C.CString(version.String()) })

//export waveliftBuild
func waveliftBuild() *C.char { return build() }
