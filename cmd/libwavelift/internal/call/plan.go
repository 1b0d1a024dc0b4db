package call

import (
	"errors"
	"fmt"

	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
)

// Plan is wavelift_plan_draw. Of common only the options count, and of each program's options only the snapshot.
func Plan(programs []*Request, d translate.Draw, common *Request) (Result, error) {
	o, err := common.options()
	if err != nil {
		return Result{}, as(BadOptions, fmt.Errorf("options: %w", err))
	}
	for i, r := range programs {
		e, own, err := r.read()
		if err != nil {
			return failedAt(i, err), nil
		}
		d.Programs, d.Snapshots = append(d.Programs, e.Program), append(d.Snapshots, own.Snapshot)
	}
	p, err := translate.PlanDraw(d, o)
	if named, ok := errors.AsType[*translate.ProgramError](err); ok {
		return failedAt(named.Program, err), nil
	}
	return Result{Plan: p}, err
}

// KeepDraw is wavelift_keep_draw.
func KeepDraw(programs []*Request, folder string) (Result, error) {
	var records []store.Record
	for i, r := range programs {
		record, err := r.record()
		if err == nil && record.Context == nil {
			err = as(BadProgram, errors.New("a code object is no stage of a draw"))
		}
		if err != nil {
			return failedAt(i, err), nil
		}
		records = append(records, record)
	}
	return keepIn(folder, func(s *store.Store) (store.Key, error) { return s.PutDraw(records) })
}

func failedAt(program int, err error) Result {
	result := failed(err)
	result.FailedProgram = program + 1
	return result
}
