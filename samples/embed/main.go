// Command embed shows lux inside an application that has its own Vulkan device.
//
// The application draws a frame into its own VkBuffer, lux brightens it where it
// is, and the application copies the result out of lux's buffer. A timeline
// semaphore orders the three, and no pixel passes through the host on the way.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
)

const width, height = 64, 48

// The points on the application's timeline.
const (
	drawn = 1 + iota
	filtered
	copied
)

func main() {
	result, stats, err := run(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, "embed:", err)
		os.Exit(1)
	}
	fmt.Printf("top %d, bottom %d; lux uploaded %d bytes and downloaded %d\n",
		result[0], result[len(result)-1], stats.Uploaded, stats.Downloaded)
}

func run(ctx context.Context) (result []byte, stats vk.Stats, err error) {
	app, err := newApplication(width * height)
	if err != nil {
		return nil, stats, err
	}
	defer app.destroy()
	device, err := vk.Adopt(vk.Application{
		Instance: uintptr(app.instance), PhysicalDevice: uintptr(app.physical), Device: uintptr(app.device),
		Queue: uintptr(app.queue), QueueFamily: app.family, QueueLock: &app.queueLock,
		Enabled: vk.Features{TimelineSemaphore: true},
	}, vk.Options{})
	if err != nil {
		return nil, stats, err
	}
	// Lux lets go of the device before the application destroys it.
	defer func() { err = errors.Join(err, device.Close()) }()

	out, err := buffer.New[uint8](width, height)
	if err != nil {
		return nil, stats, err
	}
	defer out.Close()
	if err := filter(ctx, app, device, out); err != nil {
		return nil, stats, err
	}
	result, err = show(ctx, app, device, out)
	return result, device.Stats(), err
}

// filter queues lux's work before the application has drawn anything.
func filter(ctx context.Context, app *application, device *vk.Device, out *buffer.Buffer[uint8]) error {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)
	brighter := lux.Define("brighter", lux.Vars{x, y}, in.At(x, y).MulK(2))
	pipeline, err := lux.Compile(lux.Options{Device: device}, brighter)
	if err != nil {
		return err
	}
	defer pipeline.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // after an error, nothing should go on waiting for the frame

	frame, err := vk.Wrap[uint8](device, vk.NativeBuffer{Handle: uint64(app.frame.buffer), Bytes: width * height}, 0,
		buffer.Dim{Extent: width, Stride: 1}, buffer.Dim{Extent: height, Stride: width})
	if err != nil {
		return err
	}
	defer frame.Close()
	arrival, err := device.After(ctx, app.at(drawn), frame)
	if err != nil {
		return err
	}
	job, err := pipeline.Start(ctx, in.Bind(frame), brighter.Into(out))
	if err != nil {
		return err
	}
	signal, err := device.Signal(ctx, app.at(filtered), frame, out)
	if err != nil {
		return err
	}
	if err := app.draw(drawn); err != nil {
		return err
	}
	return errors.Join(arrival.Wait(), job.Wait(), signal.Wait())
}

// show has the application read lux's buffer, where a real one would draw from it.
func show(ctx context.Context, app *application, device *vk.Device, out *buffer.Buffer[uint8]) ([]byte, error) {
	taken, err := device.Take(ctx, out)
	if err != nil {
		return nil, err
	}
	if err := app.copyToScreen(taken.Handle, taken.Offset, filtered, copied); err != nil {
		return nil, errors.Join(err, taken.Return())
	}
	returned, err := taken.ReturnAfter(ctx, app.at(copied))
	if err != nil {
		return nil, err
	}
	result, err := app.readScreen(copied)
	return result, errors.Join(err, returned.Wait())
}

func (a *application) at(point uint64) vk.Semaphore {
	return vk.Semaphore{Handle: uint64(a.timeline), Value: point}
}
