// Ready prints the milliseconds until a generated pipeline is ready to run on the CPU.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine/generated"

	"shop/samples"
)

func main() {
	start := time.Now()
	code := map[string]*generated.Code{"blur": samples.BlurCode, "camera": samples.CameraCode, "local_laplacian": samples.LocalLaplacianCode}[os.Args[1]]
	p, err := code.Open(generated.Options{Target: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	in := buffer.Must(buffer.New[uint16]([]int{1536, 2560, 3}[:p.Interface().Buffers[0].Rank()]...))
	if err := p.Prepare(generated.Buffer(code, 0, in)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds() * 1e3)
}
