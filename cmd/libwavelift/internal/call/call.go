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
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Request is a wavelift_program with its options. An empty string is one that was not given.
type Request struct {
	Code, FetchShader, SecondPart []byte
	Context, Name, Target         string
	Options                       string
	// TypedContext and TypedOptions stand in place of the JSON.
	TypedContext *program.Context
	TypedOptions *translate.Options
	// Unfit is the reflection of a module that does not fit a draw, and Values is its trace in that draw.
	Unfit  *reflection.Reflection
	Values []uint32
}

// Result is a wavelift_result.
type Result struct {
	Status     Status
	Message    string
	Words      []uint32
	Reflection string
	Blockers   []translate.Blocker
	Key        store.Key

	TypedReflection *reflection.Reflection
	TypedContext    *program.Context
	TypedOptions    *translate.Options

	Plan *plan.Plan
	// FailedProgram counts from 1.
	FailedProgram int
}

// Translate is wavelift_translate.
func (r *Request) Translate() (Result, error) {
	e, o, err := r.read()
	if err != nil {
		return Result{}, err
	}
	if err := r.observe(&o.Snapshot, e.Program.Context.Arch); err != nil {
		return Result{}, err
	}
	convert := translate.Translate
	if r.Unfit != nil {
		convert = specialize
	}
	module, err := convert(e.Program, o)
	if err != nil {
		return Result{}, err
	}
	text, err := json.Marshal(&module.Reflection)
	return Result{
		Words: module.Words, Reflection: string(text),
		TypedReflection: &module.Reflection, TypedContext: &e.Program.Context, TypedOptions: &o,
	}, err
}

// Keep is wavelift_keep.
func (r *Request) Keep(folder string) (Result, error) {
	record, err := r.record()
	if err != nil {
		return Result{}, err
	}
	return keepIn(folder, func(s *store.Store) (store.Key, error) { return s.Put(record) })
}

func keepIn(folder string, put func(*store.Store) (store.Key, error)) (Result, error) {
	var key store.Key
	s, err := store.Create(folder)
	if err == nil {
		key, err = put(s)
	}
	return Result{Key: key}, as(StoreFailed, err)
}

func (r *Request) record() (store.Record, error) {
	e, o, err := r.read()
	if other, ok := errors.AsType[*isa.ArchError](err); ok && other.Unsupported && r.Context == "" && r.Target == "" && isELF(r.Code) {
		e.Source, err = r.Code, nil // A later build may translate it.
	}
	if err != nil {
		return store.Record{}, err
	}
	record := store.Record{Code: e.Source}
	if r.Context != "" || isConsoleShader(&e) {
		record.Context, record.FetchShader, record.SecondPart = &e.Program.Context, e.Program.Fetch, e.Program.SecondPart
		if len(o.Snapshot) > 0 {
			if record.Descriptors, err = json.Marshal(o.Snapshot); err != nil {
				return store.Record{}, err
			}
		}
	}
	return record, nil
}

func (r *Request) read() (load.Entry, translate.Options, error) {
	o, err := r.options()
	if err != nil {
		return load.Entry{}, o, as(BadOptions, fmt.Errorf("options: %w", err))
	}
	if err := r.spellContext(); err != nil {
		return load.Entry{}, o, as(BadContext, fmt.Errorf("context: %w", err))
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
	case isConsoleShader(&e):
		r.addParts(e.Program)
	case len(r.FetchShader)+len(r.SecondPart) > 0:
		err = as(BadContext, errors.New("a fetch shader or a second part goes with raw code, which needs a context"))
	case e.Assumed, errors.Is(err, load.ErrNotProgram) && len(r.Code) > 0 && !isELF(r.Code):
		err = errors.New("the code is no kernel in a code object or an offload bundle, and raw code needs a context")
	}
	return e, o, as(BadProgram, err)
}

func isELF(code []byte) bool { return bytes.HasPrefix(code, []byte("\x7fELF")) }

// isConsoleShader says that the code was raw code in a file that has its context too.
func isConsoleShader(e *load.Entry) bool {
	return e.Header != "" && e.Program != nil && !isELF(e.Source)
}

func (r *Request) addParts(p *program.Program) {
	if len(r.FetchShader) > 0 {
		if p.Fetch != nil {
			p.Caveats = p.Caveats[:len(p.Caveats)-1] // The last says that the loader built one.
		}
		p.Fetch = r.FetchShader
	}
	if len(r.SecondPart) > 0 {
		p.SecondPart = r.SecondPart
	}
}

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
	r.addParts(p)
	if need := cmp.Or(p.CodeBytes, 4); uint32(len(r.Code)) < need {
		return load.Entry{}, as(BadProgram, fmt.Errorf("truncated: the code has %d bytes, and needs at least %d", len(r.Code), need))
	}
	return load.Entry{Source: r.Code, Program: p}, nil
}
