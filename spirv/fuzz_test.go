package spirv_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/wavelift/wavelift/spirv"
)

func FuzzRead(f *testing.F) {
	for _, c := range checkCases() {
		f.Add(spirv.Bytes(c.words))
	}
	s := compute()
	workload(s, 2)
	f.Add(spirv.Bytes(s.finish(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		words, err := spirv.Words(data)
		if err != nil {
			return
		}
		checkErr := spirv.Check(words)
		var e *spirv.Error
		if checkErr != nil && (!errors.As(checkErr, &e) || e.Error() == "") {
			t.Fatalf("Check returned %#v", checkErr)
		}
		m, err := spirv.Parse(words)
		if err != nil {
			if checkErr == nil {
				t.Fatalf("Check accepts what Parse refuses: %v", err)
			}
			return
		}
		for _, in := range m.Instructions {
			n := 1
			for _, o := range in.Operands {
				n += len(o.Words)
			}
			// The others are the type and the result.
			if others := int(words[in.Offset]>>16) - n; others < 0 || others > 2 || in.String() == "" {
				t.Fatalf("%v loses words", in)
			}
		}
	})
}

// FuzzBuilder calls emitters, chosen by the input, with arbitrary operands.
func FuzzBuilder(f *testing.F) {
	var emitters []reflect.Method
	builder := reflect.TypeFor[spirv.Builder]()
	for i := range builder.NumMethod() {
		emitters = append(emitters, builder.Method(i))
		f.Add([]byte{byte(i), byte(i >> 8), 0, 5, 6, 7, 6, 6, 6, 6})
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		next := func() (v int) {
			if len(data) > 0 {
				v, data = int(data[0]), data[1:]
			}
			return v
		}
		s := newShader(spirv.Version16, spirv.ExecutionModelFragment)
		s.ConstU32(1)
		for len(data) > 0 {
			method := emitters[(next()|next()<<8)%len(emitters)]
			receiver := *s.Builder
			if next()%8 == 7 {
				receiver = s.Into(s.NewValue())
			}
			args := []reflect.Value{reflect.ValueOf(receiver)}
			for i := 1; i < method.Type.NumIn(); i++ {
				typ := method.Type.In(i)
				if method.Type.IsVariadic() && i == method.Type.NumIn()-1 {
					typ = typ.Elem()
				}
				arg := reflect.New(typ).Elem()
				if arg.CanUint() {
					arg.SetUint(uint64(next()))
				}
				args = append(args, arg)
			}
			method.Func.Call(args)
		}
		s.end()
		if words, err := s.Finish(); (words == nil) == (err == nil) {
			t.Fatalf("Finish gave %d words and the error %v", len(words), err)
		}
	})
}
