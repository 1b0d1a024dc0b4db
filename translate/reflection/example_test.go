package reflection_test

import (
	"fmt"
	"log"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// An emulator translates a shader once, and fills its parameters for each dispatch.
func Example() {
	context, err := program.ParseContext([]byte(`{"arch": "ps5", "stage": "compute", "user_sgprs": 8,
		"compute": {"threads": [64, 1, 1], "thread_id_components": 1}}`))
	if err != nil {
		log.Fatal(err)
	}
	code := []byte{
		0x82, 0x00, 0x02, 0x34, // v_lshlrev_b32 v1, 2, v0
		0x00, 0x80, 0x70, 0xdc, 0x01, 0x00, 0x04, 0x00, // global_store_dword v1, v0, s[4:5]
		0x00, 0x00, 0x81, 0xbf, // s_endpgm
	}
	module, err := translate.Translate(&program.Program{Image: code, Context: context}, translate.Options{Addressing: reflection.Paged})
	if err != nil {
		log.Fatal(err)
	}

	block := module.Reflection.Parameters
	sources := map[reflection.Source][]uint32{
		reflection.UserData:      {4: 0x4000, 5: 0x20, 7: 0},
		reflection.PageDirectory: {0xd000, 0x7f},
	}
	for n, p := range block.Words {
		fmt.Printf("push %#x at byte %d: %s %d\n", sources[p.Source][p.Index], block.PushOffset+4*uint32(n), p.Source, p.Index)
	}
	fmt.Println("dispatch groups of", module.Reflection.GroupSize)
	// Output:
	// push 0x4000 at byte 0: user_data 4
	// push 0x20 at byte 4: user_data 5
	// push 0xd000 at byte 8: page_directory 0
	// push 0x7f at byte 12: page_directory 1
	// dispatch groups of [64 1 1]
}
