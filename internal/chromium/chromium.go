// Package chromium tests a page in a headless browser that reaches nothing else.
package chromium

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// harness shows the page in a frame. Its picture is held back until the script has
// answered, as the browser ends once all is loaded.
const harness = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><img src="/hold" hidden>
<script>
const until = async (test) => { while (!test()) await new Promise((r) => setTimeout(r, 5)); return test(); };
async function drive(win, doc) {
%s
}
function begin(frame) {
  drive(frame.contentWindow, frame.contentDocument).then((value) => JSON.stringify(value ?? null), (e) => console.error(e.stack) ?? "null")
    .then((body) => fetch("/answer", { method: "POST", body }));
}
</script><iframe src="/page" width="1280" height="720" onload="begin(this)"></iframe>`

// Drive loads a page, runs the body of an async JavaScript function beside it, and decodes what that returns.
// The script has the page's window as win, its document as doc, and until(test), which waits for a true value.
// The test fails if the page asks for another file, or if anything reaches the console, as an error does.
func Drive[T any](t testing.TB, page []byte, script string) (result T) {
	t.Helper()
	answers, answered := make(chan []byte, 1), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, harness, script)
		case "/page":
			_, _ = w.Write(page) // if it fails, there is no answer
		case "/answer":
			body, _ := io.ReadAll(r.Body) // likewise
			answers <- body
			close(answered)
		case "/hold":
			select {
			case <-answered:
			case <-r.Context().Done():
			}
		default:
			t.Errorf("the page asked for %s", r.URL)
		}
	}))
	defer server.Close()
	log, err := browse(t, server.URL)
	for line := range strings.Lines(log) {
		if strings.Contains(line, ":CONSOLE") {
			t.Errorf("the browser's console says: %s", line)
		}
	}
	if len(answers) == 0 {
		t.Fatalf("the script gave no answer (%v): %s", err, log)
	}
	if err := json.Unmarshal(<-answers, &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func browse(t testing.TB, url string) (log string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, find(t), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+t.TempDir(), "--enable-logging=stderr", "--window-size=1400,900", "--dump-dom", url)
	if os.Geteuid() == 0 { // it will not start otherwise
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	var stderr strings.Builder
	cmd.Stderr, cmd.WaitDelay = &stderr, 5*time.Second
	err = cmd.Run()
	return stderr.String(), err
}

func find(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("LUX_TEST_BROWSER"), "chromium", "google-chrome", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("there is no Chromium or Chrome on the PATH; run tools/setup/packages.sh test, or name one in LUX_TEST_BROWSER")
	return ""
}
