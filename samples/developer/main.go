// Command developer develops raw photographs in a window: developer [FILE].
package main

import (
	"context"
	"log"
	"os"

	"github.com/lux/lux/preview"
	"github.com/lux/lux/samples/camera"
)

func main() {
	log.SetFlags(0)
	cam := camera.New()
	w, err := preview.New(preview.Options{
		Title: "Developer", Program: cam.Program, Mosaic: true, Metadata: camera.Settings,
		Sliders: []string{"exposure", "denoise", "sharpen", "black", "white"},
		Keys:    map[string]string{"Right-click": "Balance the colours on something grey"},
		OnEvent: func(w *preview.Window, e preview.Event) bool {
			picked := e.Kind == preview.Press && e.Button == preview.Right
			if picked && w.Set(cam.Balance.Bind(camera.BalanceAt(w.File(), e.At.Floor())...)) != nil {
				w.Notify("Choose a grey that is neither black nor blown out")
			}
			return picked
		},
	})
	if err == nil && len(os.Args) > 1 {
		err = w.Open(os.Args[1:]...)
	}
	if err == nil {
		err = w.Run(context.Background())
	}
	if err != nil {
		log.Fatal("developer: ", err)
	}
}
