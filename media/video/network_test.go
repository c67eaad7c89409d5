package video_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

// serveOnce takes one connection on the loopback address.
func serveOnce(t *testing.T, serve func(net.Conn)) (url string, done <-chan struct{}) {
	listener := buffer.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	served := make(chan struct{})
	go func() {
		defer close(served)
		if conn, err := listener.Accept(); err == nil {
			listener.Close()
			serve(conn)
			conn.Close()
		}
	}()
	return "tcp://" + listener.Addr().String(), served
}

func TestAStreamIsSentAndReceivedLive(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-pix_fmt yuv420p"+quick+"in.mp4")
	var sent []byte
	url, done := serveOnce(t, func(conn net.Conn) { sent, _ = io.ReadAll(conn) })
	convert(t, "in.mp4", url)
	<-done
	url, _ = serveOnce(t, func(conn net.Conn) { _, _ = conn.Write(sent) })
	source := open(t, url, video.SourceOptions{})
	expect(t, source.Info().Live, true)
	must(t, save(t, source, "out.mp4", video.SinkOptions{}))
	out := inspect(t, "out.mp4")
	if expect(t, out[0].Times, inspect(t, "in.mp4")[0].Times, toTheMicrosecond); len(out) != 2 || out[1].Duration < 0.95 {
		t.Errorf("the sound is missing: %+v", out)
	}
}

func TestFramesComeWhileAServerIsStillSending(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-c:v libx264 -c:a mp2"+quick+"in.ts -map 0 -r 60 -f mpjpeg in.mjpeg")
	broadcast, pictures := content("in.ts"), content("in.mjpeg")
	socket, _ := serveOnce(t, func(conn net.Conn) {
		_, _ = conn.Write(broadcast)
		<-t.Context().Done()
	})
	webcam := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "multipart/x-mixed-replace;boundary=ffmpeg")
		_, _ = w.Write(pictures)
		<-r.Context().Done()
	}))
	defer webcam.Close()
	for _, url := range []string{socket, webcam.URL} {
		source := open(t, url, video.SourceOptions{Frames: 20})
		_, stamps, err := readAll(t, source)
		if err != nil || len(stamps) != 20 || !source.Info().Live {
			t.Errorf("%s gave %d frames, and %v", url, len(stamps), err)
		}
		must(t, source.Close())
	}
}

func TestAFileOnAServerIsNotLive(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, picture+tone+"-pix_fmt yuv420p -bf 0 in.mp4")
	orient(t, "in.mp4", 0, 1, -1, 0)
	clip := content("in.mp4")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/in.mp4" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		http.ServeContent(w, r, "in.mp4", time.Time{}, bytes.NewReader(clip))
	}))
	defer server.Close()
	source := open(t, server.URL+"/in.mp4", video.SourceOptions{})
	expect(t, source.Info().Live, false)
	must(t, save(t, source, "out.mp4", video.SinkOptions{}))
	expect(t, inspect(t, "out.mp4"), inspect(t, "in.mp4"), toTheMicrosecond)

	_, err := video.Open(t.Context(), strings.Replace(server.URL, "//", "//me:secret@", 1)+"/other.mp4", video.SourceOptions{})
	if expectError(t, err, "me:xxxxx@", "404"); strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	url, hungUp := serveOnce(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	_, err := video.Open(t.Context(), url, video.SourceOptions{Timeout: 300 * time.Millisecond})
	expectError(t, err, url, "it sent no frame for 300ms")
	if conn, err := net.Dial("tcp", strings.TrimPrefix(url, "tcp://")); err == nil { // if ffmpeg never got so far
		conn.Close()
	}
	<-hungUp
	expectError(t, save(t, pattern(t, frame.I420, 32, 32, 0), url, video.SinkOptions{}), "cannot write "+url, "refused")
}
