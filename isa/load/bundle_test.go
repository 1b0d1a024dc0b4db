package load_test

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
)

const bundled = "gfx1030/saxpy gfx900/saxpy gfx950/saxpy!"

func clangBundle(t *testing.T, args ...string) string {
	out, targets := filepath.Join(t.TempDir(), "bundle"), "--targets=host-x86_64-unknown-linux-gnu"
	args = append(args, "--type=bc", "--output="+out, "--input="+os.DevNull)
	for _, target := range []string{"gfx900", "gfx950", "gfx1030"} {
		args, targets = append(args, "--input="+saxpy(target)), targets+",hipv4-amdgcn-amd-amdhsa--"+target
	}
	llvm(t, "clang-offload-bundler", append(args, targets)...)
	return out
}

func TestBundles(t *testing.T) {
	if got := found(clangBundle(t), load.Options{}); got != bundled {
		t.Errorf("plain: %s", got)
	}
	for _, version := range []string{"2", "3"} {
		t.Setenv("COMPRESSED_BUNDLE_FORMAT_VERSION", version)
		path := clangBundle(t, "--compress")
		if got := found(path, withZstd); got != bundled || read(t, path)[4] != version[0]-'0' {
			t.Errorf("version %s: %s", version, got)
		}
		_, err := load.One(load.File(path, load.Options{}), "", "")
		wantError(t, err, "needs Zstandard")
	}
}

func TestBundleInAHostObject(t *testing.T) {
	dir := t.TempDir()
	host, out := build(t, "llvm-mc", "-triple=x86_64-linux-gnu", "-filetype=obj", write(t, dir, "host.s", "ret\n")), filepath.Join(dir, "bundle.o")
	llvm(t, "clang-offload-bundler", "--type=o", "--output="+out, "--input="+host, "--input="+saxpy("gfx900"),
		"--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx900")
	if got := found(out, load.Options{}); got != "gfx900/saxpy" || !bytes.HasPrefix(read(t, out), []byte("\x7fELF")) {
		t.Errorf("got %s", got)
	}
}

func TestChoiceInABundle(t *testing.T) {
	path := clangBundle(t)
	_, err := load.One(load.File(path, load.Options{}), "saxpy", "")
	if open, ok := errors.AsType[*load.ChoiceError](err); !ok || !slices.Equal(open.Targets, []string{"gfx1030", "gfx900"}) {
		t.Errorf("got %v, want a choice of architectures", err)
	}
	if e := one(t, path, "", load.Options{Arch: isa.GFX900}); !bytes.Equal(e.Source, read(t, saxpy("gfx900"))) {
		t.Error("the source is not the code object")
	}
	whole := read(t, path)
	_, err = load.One(load.Bytes("cut", whole[:len(whole)-1], load.Options{}), "", "")
	wantError(t, err, "truncated")
}

// plainBundle and zlibBundle follow clang's documentation, for what today's bundler does not write.
func plainBundle(object []byte) []byte {
	const id = "hip-amdgcn-amd-amdhsa-gfx900"
	data := []byte("__CLANG_OFFLOAD_BUNDLE__")
	for _, n := range []int{1, 56 + len(id), len(object), len(id)} {
		data = le.AppendUint64(data, uint64(n))
	}
	return append(append(data, id...), object...)
}

func zlibBundle(t testing.TB, plain []byte) []byte {
	sum := md5.Sum(plain)
	data := bytes.NewBuffer(append(le.AppendUint32([]byte("CCOB\x01\x00\x00\x00"), uint32(len(plain))), sum[:8]...))
	w := zlib.NewWriter(data)
	if _, err := w.Write(plain); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return data.Bytes()
}

func TestOldAndDamagedBundles(t *testing.T) {
	plain := plainBundle(read(t, saxpy("gfx900")))
	packed := zlibBundle(t, plain)
	if e, err := load.One(load.Bytes("old", packed, load.Options{}), "", ""); err != nil || e.Name != "saxpy" {
		t.Errorf("%q, %v", e.Name, err)
	}
	changed := func(data []byte, at int, to string) []byte {
		data = slices.Clone(data)
		copy(data[at:], to)
		return data
	}
	for want, data := range map[string][]byte{
		"truncated: bundle entry":  plain[:len(plain)-1],
		"entries, over the limit":  changed(plain, 28, "\x01"),
		"does not match its hash":  changed(packed, 12, "????"),
		"bytes, over the limit":    changed(packed, 8, "\xff\xff\xff\xff"),
		"has version 9":            changed(packed, 4, "\x09"),
		"unexpected EOF":           packed[:len(packed)/2],
		"no offload bundle starts": zlibBundle(t, packed),
		"holds no AMDGPU kernel":   plainBundle(nil),
	} {
		_, err := load.One(load.Bytes("spoilt", data, load.Options{}), "", "")
		wantError(t, err, want)
	}
}

func hip(t *testing.T, first, second string, args ...string) string {
	return build(t, "clang", append(args, "-x", "hip", "-c", "-O2", "-nogpulib", "-nogpuinc",
		"-DFIRST="+first, "-DSECOND="+second, "testdata/two.hip")...)
}

func TestHostLibrary(t *testing.T) {
	const linux = "--target=x86_64-linux-gnu"
	library := build(t, "ld.lld", "-shared",
		hip(t, "a", "b", linux, "-fPIC", "--offload-arch=gfx1031", "--offload-compress"),
		hip(t, "c", "d", linux, "-fPIC", "--offload-arch=gfx900:xnack+", "--offload-arch=gfx900:xnack-"))
	const want = "gfx1031/a gfx1031/b gfx900:xnack+/c gfx900:xnack+/d gfx900:xnack-/c gfx900:xnack-/d"
	if got := found(library, withZstd); got != want {
		t.Errorf("got %s", got)
	}
	if e, err := load.One(load.File(library, withZstd), "d", "GFX900:xnack-"); err != nil || e.Target != "gfx900:xnack-" {
		t.Errorf("%q, %v", e.Target, err)
	}
}

func TestWindowsLibrary(t *testing.T) {
	object, dll := hip(t, "a", "b", "--target=x86_64-pc-windows-msvc", "--offload-arch=gfx1030"), filepath.Join(t.TempDir(), "two.dll")
	llvm(t, "lld-link", "/dll", "/noentry", "/force:unresolved", "/nodefaultlib", "/opt:noref", "/out:"+dll, object)
	if got := found(dll, load.Options{}); got != "gfx1030/a gfx1030/b" {
		t.Errorf("got %s", got)
	}
}

func TestRocRAND(t *testing.T) {
	paths, _ := filepath.Glob("/usr/lib/*/librocrand.so.1")
	if len(paths) == 0 {
		testenv.Skip(t, "Debian's librocrand1 is not installed")
	}
	kernels := 0
	var source []byte
	for e := range load.File(paths[0], load.Options{Arch: isa.GFX1030}) {
		if e.Err == nil {
			kernels, source = kernels+1, e.Source
		} else if !errors.Is(e.Err, load.ErrNotPicked) {
			t.Error(e.Err)
		}
	}
	notes := llvm(t, "llvm-readelf", "--notes", write(t, t.TempDir(), "object", string(source)))
	if want := bytes.Count([]byte(notes), []byte(".symbol:")); kernels != want || kernels == 0 {
		t.Errorf("found %d kernels, and llvm-readelf %d", kernels, want)
	}
}
