package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/internal/chromium"
	"github.com/lux/lux/schedule"
)

const markup = `</script></title><!--<img/src=/x/onerror=console.log(1)>"'&amp;{{.}}%s`

// hostile has markup for each name, and by its own schedule a stage in each place.
var hostile = cli.Entry{Name: "page" + markup, Summary: "summary" + markup, Program: func() lux.Program {
	x, y := lux.NewVar("x"+markup), lux.NewVar("y")
	in, gain := lux.NewInput[uint8]("in"+markup, 2), lux.NewParam[uint8]("gain"+markup, 1)
	stored := lux.Define("stored"+markup, lux.Vars{x, y}, in.At(x, y).Mul(gain))
	inlined := lux.Define("inlined"+markup, lux.Vars{x, y}, stored.At(x, y).AddK(1))
	out := lux.Define("out"+markup, lux.Vars{x, y}, inlined.At(x, y).Add(in.At(x, y)))
	manual := func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(stored).ComputeRoot()
		s.Func(inlined).Inline()
		return s
	}
	return lux.Program{Outputs: []lux.Output{out.SizedLike(in)}, CPU: manual, GPU: manual}
}}

// tour clicks through the page, and notes what it sees.
const tour = `
const seen = {}, all = (css) => [...doc.querySelectorAll(css)], texts = (css) => all(css).map((e) => e.textContent).join("\n");
const settled = () => until(() => !doc.querySelector("[aria-busy]"));
const click = async (css, words = "") => {
  const moved = new Promise((r) => win.addEventListener("hashchange", r, { once: true }));
  all(css).find((e) => e.textContent.startsWith(words)).dispatchEvent(new win.MouseEvent("click", { bubbles: true }));
  await moved;
  await settled();
};
seen.title = doc.title;
seen.header = texts("header");
for (const target of ["vulkan", "cpu"]) {
  await click("#targets a", target);
  seen[target + " boxes"] = texts(".box title");
  await click(".box", "inlined");
  seen[target + " stage"] = texts("aside");
  await click(".bar a", "Not inlined");
  seen[target + " counts"] = all(".box").length + " boxes, " + all(".edge").length + " edges";
  for (const tab of ["Schedule", "Loops", "Passes", "Kernels"]) {
    await click("#tabs a", tab);
    seen[target + " " + tab] = texts(".code");
  }
  const field = doc.querySelector("input");
  field.value = target === "cpu" ? "ret" : "OpFunctionEnd";
  field.dispatchEvent(new win.Event("input"));
  seen[target + " found"] = texts(".found");
  await click("#tabs a", "Passes");
  seen[target + " folded"] = texts("details:not([open]) div");
  await click(".list a", "flatten");
  await click(".bar a", "Changes");
  seen[target + " added"] = texts(".added");
  await click("#tabs a", "Stages");
}
seen.elements = all("script").length + " scripts, " + all("img").length + " pictures";
return seen;`

func TestThePageWorksInABrowserAndNamesStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("LUX_TARGET", "")
	if r := command(t.Context(), hostile, "explain "+hostile.Name+" --size 64x32 --schedule manual --html page.html"); r != (reply{}) {
		t.Fatalf("%+v", r)
	}
	page := buffer.Must(os.ReadFile("page.html"))
	if bytes.Contains(page, []byte("<img")) {
		t.Error("a name is in the page as markup")
	}
	seen := chromium.Drive[map[string]string](t, page, tour)
	wants := map[string][]string{
		"title": {hostile.Name}, "header": {hostile.Name, hostile.Summary, "in" + markup + ": 64×32 uint8"}, "elements": {"2 scripts, 0 pictures"},
		"vulkan Kernels": {"OpEntryPoint"}, "vulkan found": {"OpFunctionEnd"}, "vulkan Loops": {"gpu_block"}, "cpu found": {"ret"},
	}
	for _, target := range []string{"vulkan ", "cpu "} {
		wants[target+"boxes"] = []string{"in" + markup, "stored" + markup, "inlined" + markup, "out" + markup}
		wants[target+"stage"] = []string{"Computed again wherever", "In the kernels ofout" + markup, "inlined" + markup + "(x" + markup + ", y) = "}
		wants[target+"counts"] = []string{"3 boxes, 3 edges"}
		wants[target+"Schedule"] = []string{"func completeSchedule"}
		wants[target+"Loops"] = append(wants[target+"Loops"], "stored"+markup+"(…) = …")
		wants[target+"Passes"] = []string{"gain" + markup}
		wants[target+"folded"] = []string{"atomics"}
		wants[target+"added"] = []string{"allocate stored" + markup}
	}
	for view, list := range wants {
		for _, want := range list {
			if !strings.Contains(seen[view], want) {
				t.Errorf("%s lacks %q: %s", view, want, seen[view])
			}
		}
	}
}

func TestAReportNeverReplacesAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.png", []uint8{1}, 1, 1)
	must(t, os.Symlink("a.png", "link.html"))
	must(t, os.Symlink("a.png", "link.json"))
	for line, cause := range map[string]string{
		"explain brighten --html a.png":                 "must end in .html",
		"explain brighten a.png --html link.html":       "would replace the input",
		"run brighten --trace a.png a.png -o out":       "must end in .json",
		"run brighten a.png -o out --trace link.json":   "would replace the input",
		"run brighten a.png -o out --trace gone/t.json": "folder gone does not exist",
	} {
		if r := command(t.Context(), brighten, line); r.status == 0 || !strings.Contains(r.stderr, cause) {
			t.Errorf("%s: %+v", line, r)
		}
	}
	expectNames(t, ".", "a.png link.html link.json")
	expectPixels(t, "a.png", 1)
}

func TestProfilingRepeatsNoEffect(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.png", []uint8{1, 2}, 2, 1)
	looks := 0
	entry := cli.Entry{Name: "look", Program: func() lux.Program {
		seen := lux.Inspect("seen", lux.NewInput[uint8]("in", 2), func(*lux.Call, *buffer.Buffer[uint8]) error {
			looks++
			return nil
		})
		return lux.Program{Outputs: []lux.Output{seen}}
	}}
	if r := command(t.Context(), entry, "run look a.png -o b.png --target eval --profile"); r.status != 0 || looks != 1 {
		t.Errorf("the extern stage ran %d times: %+v", looks, r)
	}
}

func TestRunProfiles(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.png", []uint8{1, 2}, 2, 1)
	save(t, "b.png", []uint8{3, 4}, 2, 1)
	r := command(t.Context(), hostile, "run "+hostile.Name+" *.png -o out --target vulkan --schedule manual --profile --trace out/t.json")
	for _, want := range []string{"\nstored" + markup, "  2  device  with inlined" + markup, "\ncompile ", "\nupload ", "\ndownload ", "\ndecode ", "\nencode "} {
		if r.status != 0 || !strings.Contains(r.stdout, want) {
			t.Fatalf("%q is not in %+v", want, r)
		}
	}
	expectPixels(t, "out/b.png", 7, 9)
	type event struct{ Name, Ph string }
	var trace struct{ TraceEvents []event }
	must(t, json.Unmarshal(buffer.Must(os.ReadFile("out/t.json")), &trace))
	for _, name := range []string{"out" + markup, "decode b.png", "upload in" + markup} {
		if !slices.Contains(trace.TraceEvents, event{name, "X"}) {
			t.Errorf("%s is not in %v", name, trace)
		}
	}
}
