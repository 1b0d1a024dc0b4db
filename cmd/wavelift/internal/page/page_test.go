package page

import (
	"bytes"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
)

func kernel(t *testing.T, name string) *program.Program {
	e, err := load.One(load.File(testenv.Testdata("kernels", name, "gfx1030w64.hsaco"), load.Options{}), name, "")
	if err != nil {
		t.Fatal(err)
	}
	return e.Program
}

func render(t *testing.T, p *program.Program) string {
	text, err := Render(p, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var linePattern = regexp.MustCompile(`<div(?: data-site="(\d+)")?( class="lit")?>([^<]*)</div>`)

// linesOf reads a pane back.
func linesOf(page, id string) (all []line, lit string) {
	_, page, _ = strings.Cut(page, `<section id="`+id+`">`)
	page, _, _ = strings.Cut(page, "</section>")
	for _, m := range linePattern.FindAllStringSubmatch(page, -1) {
		text := strings.TrimSpace(html.UnescapeString(m[3]))
		if all = append(all, line{text, m[1]}); m[2] != "" {
			lit += text + "\n"
		}
	}
	return all, lit
}

func TestPageShowsTheModuleThatIsWritten(t *testing.T) {
	for _, name := range []string{"saxpy", "ballot_compact", "div_sqrt_exact", "irreducible"} {
		p := kernel(t, name)
		result, err := translate.Translate(p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		module, err := spirv.Parse(result.Words)
		if err != nil {
			t.Fatal(err)
		}
		page := render(t, p)
		var shown strings.Builder
		lines, _ := linesOf(page, "spirv")
		for _, l := range lines {
			shown.WriteString(l.Text + "\n")
		}
		if diff := cmp.Diff(module.String(), shown.String()); diff != "" {
			t.Errorf("%s (-module +page):\n%s", name, diff)
		}
		r := &result.Reflection
		if guest, _ := linesOf(page, "guest"); len(guest) != r.Instructions {
			t.Errorf("%s: %d guest lines, want %d", name, len(guest), r.Instructions)
		}
		for _, want := range []string{r.Wave.Reason, r.Warnings[0].Message} {
			if !strings.Contains(html.UnescapeString(page), want) {
				t.Errorf("%s: the page does not say %q", name, want)
			}
		}
	}
}

// The driver clicks the guest's store, steps up and down again, and reports in an attribute.
const driver = `<script>
const store = [...document.querySelectorAll("#guest [data-site]")].find(line => line.textContent.includes("global_store"));
const press = key => dispatchEvent(new KeyboardEvent("keydown", {key}));
const isLit = line => line.classList.contains("lit");
const results = [];
store.click();
results.push(isLit(store));
press("ArrowUp");
results.push(!isLit(store) && isLit(store.previousElementSibling));
document.querySelector('#spirv [data-site="' + store.dataset.site + '"]').click();
results.push(isLit(store), document.images.length, Number(location.hash.slice(1)));
document.body.dataset.results = results.join(" ");
</script>`

func TestInBrowser(t *testing.T) {
	browser := testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")
	p := kernel(t, "saxpy")
	p.Name = `</title><img src=x>"&amp;`
	dir := t.TempDir()
	path := filepath.Join(dir, "page.html")
	if err := os.WriteFile(path, []byte(render(t, p)+driver), 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir=" + filepath.Join(dir, "profile"), "--timeout=60000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root with its sandbox.
	}
	var log bytes.Buffer
	command := exec.CommandContext(t.Context(), browser, append(args, "file://"+path)...)
	command.Stderr = &log
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	dom := string(out)

	_, guest := linesOf(dom, "guest")
	hex, text, _ := strings.Cut(guest, ": ")
	if !strings.HasPrefix(text, "global_store_dword") || strings.Count(guest, "\n") != 1 {
		t.Fatalf("the guest's lit lines are %q, want the store alone", guest)
	}
	if want := `data-results="true true true 0 ` + siteOf(hex) + `"`; !strings.Contains(dom, want) {
		t.Errorf("the driver reports %s, want %s", regexp.MustCompile(`data-results="[^"]*"`).FindString(dom), want)
	}
	if _, lit := linesOf(dom, "ir"); !strings.Contains(strings.ToLower(lit), "store") {
		t.Errorf("the lit IR has no store:\n%s", lit)
	}
	_, lit := linesOf(dom, "spirv")
	if !strings.Contains(lit, "OpStore") || strings.Contains(lit, "OpExtInst") {
		t.Errorf("the lit SPIR-V is not the store alone:\n%s", lit)
	}
	if count := strconv.Itoa(strings.Count(lit, "\n")); !strings.Contains(dom, `SPIR-V <span class="count">`+count+" line") {
		t.Errorf("the page does not count %s lines of SPIR-V", count)
	}
	if m := regexp.MustCompile(`<bdi>([^<]*)</bdi>`).FindStringSubmatch(dom); m == nil || html.UnescapeString(m[1]) != p.Name {
		t.Errorf("the name is shown as %q, want the text %q", m, p.Name)
	}
}
