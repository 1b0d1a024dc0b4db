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
	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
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
func waveliftServe(c *C.core_call, out *C.core_result) {
	began := time.Now()
	write(call.Guard(func() (call.Result, error) { return serve(c) }), out)
	call.GiveBack(time.Since(began))
}

func serve(c *C.core_call) (call.Result, error) {
	text := cabi.Address(c.text).Text("the string")
	switch c.work {
	case C.CORE_FROM_REGISTERS:
		return call.FromRegisters(cabi.Arch(uint32(c.arch)), cabi.Stage(uint32(c.stage)), cabi.Address(c.runs).Registers(uintptr(c.run_count)))
	case C.CORE_REFLECT:
		return call.Reflect(text)
	case C.CORE_PROFILE:
		return call.Profile(text)
	case C.CORE_KEEP:
		return requestOf(c).Keep(text)
	case C.CORE_PLAN:
		return call.Plan(programsOf(c), cabi.Address(c.draw).TranslateDraw(), requestOf(c))
	case C.CORE_KEEP_DRAW:
		return call.KeepDraw(programsOf(c), text)
	}
	return requestOf(c).Translate()
}

func programsOf(c *C.core_call) (requests []*call.Request) {
	programs := unsafe.Slice(c.programs, c.program_count)
	for i := range programs {
		requests = append(requests, requestOf(&programs[i]))
	}
	return requests
}

func requestOf(c *C.core_call) *call.Request {
	request := &call.Request{
		Code: C.GoBytes(c.code, C.int(c.code_size)), FetchShader: C.GoBytes(c.fetch_shader, C.int(c.fetch_shader_size)),
		SecondPart: C.GoBytes(c.second_part, C.int(c.second_part_size)),
		Context:    cabi.Address(c.context).Text("the context"), Name: cabi.Address(c.name).Text("the name"),
		Target: cabi.Address(c.target).Text("the target"), Options: cabi.Address(c.options).Text("the options"),
		TypedContext: cabi.ReadPointer(cabi.Address(c.typed_context), cabi.Address.ProgramContext),
		TypedOptions: cabi.ReadPointer(cabi.Address(c.typed_options), cabi.Address.TranslateOptions),
		Unfit:        cabi.ReadPointer(cabi.Address(c.reflection), cabi.Address.ReflectionReflection),
	}
	if request.Unfit != nil {
		request.Values = cabi.Address(c.values).Words(uintptr(len(request.Unfit.Trace)), "the list of values")
	}
	return request
}

func write(result call.Result, owned *C.core_result) {
	w, out := cabi.Writer{Allocate: allocate}, &owned.result
	text := func(s string) *C.char { return (*C.char)(w.Text(s).Pointer()) }
	out.status, out.message = statuses[result.Status], text(result.Message)
	out.typed_reflection = (*C.wavelift_reflection)(w.ReflectionReflection(result.TypedReflection).Pointer())
	out.typed_context = (*C.wavelift_context)(w.ProgramContext(result.TypedContext).Pointer())
	out.typed_options = (*C.wavelift_options)(w.TranslateOptions(result.TypedOptions).Pointer())
	out.plan, out.failed_program = (*C.wavelift_plan)(w.PlanPlan(result.Plan).Pointer()), C.size_t(result.FailedProgram)
	if result.Key != "" {
		out.key = text(string(result.Key))
	}
	blockers, count := cabi.WriteList(&w, result.Blockers, func(b *translate.Blocker) C.wavelift_blocker {
		return C.wavelift_blocker{offset: C.uint32_t(b.Offset), instruction: text(b.Text), reason: text(b.Reason)}
	})
	out.blockers, out.blocker_count = (*C.wavelift_blocker)(blockers.Pointer()), C.size_t(count)
	if result.Reflection != "" {
		out.reflection = text(result.Reflection)
	}
	out.words, out.word_count = (*C.uint32_t)(w.Words(result.Words).Pointer()), C.size_t(len(result.Words))
	owned.blocks = w.Last.Pointer()
}

func allocate(bytes uintptr) cabi.Address {
	block := C.malloc(C.size_t(bytes))
	clear(unsafe.Slice((*byte)(block), bytes))
	return cabi.Address(block)
}

var build = sync.OnceValue(func() *C.char { return C.CString(version.String()) })

//export waveliftBuild
func waveliftBuild() *C.char { return build() }
