// Package call is the C library's work in Go's terms, which builds and is tested without cgo.
package call

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/wavelift/wavelift/cmd/internal/unpack"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
)

// Request is a wavelift_program with its options. An empty string is one that was not given.
type Request struct {
	Code, FetchShader     []byte
	Context, Name, Target string
	Options               string
}

// Result is a wavelift_result.
type Result struct {
	Status     Status
	Message    string
	Words      []uint32
	Reflection string
	Blockers   []translate.Blocker
	Key        store.Key
}

// Translate is wavelift_translate.
func (r *Request) Translate() (Result, error) {
	e, o, err := r.read()
	if err != nil {
		return Result{}, err
	}
	module, err := translate.Translate(e.Program, o)
	if err != nil {
		return Result{}, err
	}
	reflection, err := json.Marshal(&module.Reflection)
	return Result{Words: module.Words, Reflection: string(reflection)}, err
}

// Keep is wavelift_keep.
func (r *Request) Keep(folder string) (Result, error) {
	e, o, err := r.read()
	if other, ok := errors.AsType[*isa.ArchError](err); ok && other.Unsupported && r.Context == "" && r.Target == "" && isELF(r.Code) {
		e.Source, err = r.Code, nil // A later build may translate it.
	}
	if err != nil {
		return Result{}, err
	}
	record := store.Record{Code: e.Source}
	if r.Context != "" {
		record.Context, record.FetchShader = &e.Program.Context, r.FetchShader
		if len(o.Snapshot) > 0 {
			if record.Descriptors, err = json.Marshal(o.Snapshot); err != nil {
				return Result{}, err
			}
		}
	}
	var key store.Key
	s, err := store.Create(folder)
	if err == nil {
		key, err = s.Put(record)
	}
	return Result{Key: key}, as(StoreFailed, err)
}

func (r *Request) read() (load.Entry, translate.Options, error) {
	o, err := parseOptions(r.Options)
	if err != nil {
		return load.Entry{}, o, as(BadOptions, fmt.Errorf("options: %w", err))
	}
	if r.Context != "" {
		e, err := r.raw()
		return e, o, err
	}
	pick := load.Options{Zstd: unpack.Zstd}
	if r.Target != "" {
		if pick.Arch, err = isa.ParseArch(r.Target); err != nil {
			return load.Entry{}, o, as(BadProgram, fmt.Errorf("target: %w", err))
		}
	}
	e, err := load.One(load.Bytes("", r.Code, pick), r.Name, r.Target)
	switch {
	case len(r.FetchShader) > 0:
		err = as(BadContext, errors.New("a fetch shader goes with raw code, which needs a context"))
	case e.Assumed, errors.Is(err, load.ErrNotProgram) && len(r.Code) > 0 && !isELF(r.Code):
		err = errors.New("the code is no kernel in a code object or an offload bundle, and raw code needs a context")
	}
	return e, o, as(BadProgram, err)
}

func isELF(code []byte) bool { return bytes.HasPrefix(code, []byte("\x7fELF")) }

// raw does not ask the loader, which would take code that happens to be printable for a hex dump.
func (r *Request) raw() (load.Entry, error) {
	switch {
	case isELF(r.Code):
		return load.Entry{}, as(BadContext, errors.New("a context is for raw code, but this is a code object"))
	case len(r.Context) > load.MaxContextBytes:
		return load.Entry{}, as(BadContext, fmt.Errorf("the context is over the limit of %d bytes", load.MaxContextBytes))
	}
	context, err := program.ParseContext([]byte(r.Context))
	if err != nil {
		return load.Entry{}, as(BadContext, fmt.Errorf("context: %w", err))
	}
	p := &program.Program{Name: r.Name, Image: r.Code, CodeBytes: context.Origin.CodeBytes(), Context: context}
	if len(r.FetchShader) > 0 {
		p.Fetch = r.FetchShader
	}
	if need := cmp.Or(p.CodeBytes, 4); uint32(len(r.Code)) < need {
		return load.Entry{}, as(BadProgram, fmt.Errorf("truncated: the code has %d bytes, and needs at least %d", len(r.Code), need))
	}
	return load.Entry{Source: r.Code, Program: p}, nil
}
