package cli_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestGen(t *testing.T) {
	enterFolder(t)
	const quick = "gen brighten --platforms none --vulkan minimum "
	for words, want := range map[string]string{
		"":                           "name a folder",
		"-o p --lang cobol":          `no language "cobol"`,
		"-o p --schedule tuned":      "choose auto or manual",
		"-o p --frames pal":          `no frame format "pal"`,
		"-o p --set lift=1":          `no choice "lift"`,
		"-o p --set step=99":         "from 0 to 9",
		"-o p --layouts planar,cmyk": `no layout "cmyk"`,
		"-o p nothing":               `no pipeline "nothing"`,
		"-o " + os.Args[0]:           "is not a folder",
	} {
		if r := command(t.Context(), brighten, quick+words); r.status == 0 || !strings.Contains(r.stderr, want) {
			t.Errorf("%s lacks %q: %+v", words, want, r)
		}
	}
	if _, err := os.Stat("p"); err == nil {
		t.Error("a refusal has made the folder")
	}
	r := command(t.Context(), brighten, quick+"-o p --set type=uint16 --package bright")
	source, err := os.ReadFile("p/brighten_lux.go")
	if r.status != 0 || err != nil || !bytes.Contains(source, []byte("package bright\n")) || !bytes.Contains(source, []byte("in *buffer.Buffer[uint16]")) {
		t.Errorf("got %+v, %v and\n%s", r, err, source)
	}
}
