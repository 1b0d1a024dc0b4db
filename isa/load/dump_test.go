package load_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
)

// dumped has rows whose characters fit both byte orders, first and later, blanks at the ends of rows, and a short last row.
const dumped = "\x00\x00\x81\xbf\x01\x00\x00\x00\x80\x01\x02\x03\x04\x05\x06\x07" + code + "  12  ab  > <:  " +
	"\x00\x00\x9f\xbf\x00\x00\x9f\xbf\x00\x00\x9f\xbf\x00\x00\x9f\xbf\x00\x00\x9f\xbf\x00\x00\x9f\xbf\x00\x00\x9f\xbf\x02\x00\x00\x7e\x05\x00\x00\x20\x00\x00\x81\xbf"

func loadDump(t *testing.T, command string) (load.Entry, error) {
	words := strings.Fields(command)
	tool := exec.Command(testenv.Tool(t, words[0]), words[1:]...)
	tool.Stdin = strings.NewReader(dumped)
	text, err := tool.Output()
	if err != nil {
		t.Fatal(err)
	}
	return load.One(load.Bytes("dump", text, gfx1030), "", "")
}

func TestToolsDumpsAreRead(t *testing.T) {
	for _, command := range []string{
		"od -v -tx1", "od -v -tx2", "od -v -tx4", "od -v -tx8", "od -v -Ax -tx4z", "od -v -Ad -tx8z", "od -v -tx2z -w6",
		"od -v -An -tx1", "od -v -An -tx4", "od -v -tx4z --endian=big",
		"xxd", "xxd -u", "xxd -d", "xxd -o 4096", "xxd -c4 -g4", "xxd -c256", "xxd -p", "xxd -p -u", "xxd -i",
		"xxd -g0", "xxd -g1", "xxd -g3", "xxd -g4", "xxd -g8", "xxd -g16", "xxd -e", "xxd -e -g2", "xxd -e -g8", "xxd -e -g16", "xxd -e -u -c8",
		"hexdump -v", "hexdump -vx", "hexdump -vC",
	} {
		t.Run(command, func(t *testing.T) {
			if e, err := loadDump(t, command); err != nil {
				t.Error(err)
			} else if string(e.Program.Image) != dumped {
				t.Errorf("got %x, want %x", e.Program.Image, dumped)
			}
		})
	}
}

func TestToolsOtherDumpsAreErrors(t *testing.T) {
	for _, command := range []string{
		"od -v", "od -v -c", "od -v -tu1", "od -v -tu4", "od -v -tx1 -tx4", "od -v -tx1 -j16", "od -tx4 -w4", "od -v -An -tx2", "od -v -An -tx8 -w8", "od -v -An -tu4",
		"xxd -b", "xxd -E", "xxd -g4 -E", "xxd -g4 -l16", "xxd -e -l16", "hexdump -vd", "hexdump -vb", "hexdump -vc",
	} {
		t.Run(command, func(t *testing.T) {
			_, err := loadDump(t, command)
			wantError(t, err, "no hex dump")
		})
	}
}

func TestDoubtfulDumps(t *testing.T) {
	for dump, want := range map[string]string{
		"00000000: 000081bf  ....\n":                                     "fit both byte orders",
		"00000000: 0202007e  ...~\n00000004: 7e000202  ...~\n":           "line 2: its characters",
		"00000000: 0202007e  ...~\n00000008: 000081bf  ....\n":           "line 2: its offset is 00000008",
		"00000000: 0202007e  ...~\n*\n00000040: 000081bf  ....\n":        "without -a",
		"00000000: 0202007e  ...~\n00000004: 0000":                       "line 2 is no row",
		"0000000 7e000202\n0000010 bf810000\n0000014\n":                  "lines are missing",
		"00000000: \x1b[1;31m02\x1b[0m\x1b[1;31m02\x1b[0m  \x1b[1;31m..": "in colour",
	} {
		_, err := load.One(load.Bytes("dump", []byte(dump), gfx1030), "", "")
		wantError(t, err, want)
	}
}
