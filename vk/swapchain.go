package vk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk/internal/raw"
)

// The reasons for which a frame was not shown, though nothing is wrong.
var (
	// ErrResized says that the window no longer has the frame's size.
	ErrResized = errors.New("the window's size has changed")
	// ErrBusy says that the window takes no frame now, as when it is hidden.
	ErrBusy = errors.New("the window takes no frame now")
)

// acquireTime is the longest wait for a swapchain's image.
const acquireTime = 100 * time.Millisecond

// A Swapchain shows buffers in a window. It is for one goroutine at a time.
type Swapchain struct {
	surface
	chain    raw.SwapchainKHR
	images   []raw.Image
	size     raw.Extent2D // is zero if the chain is to be made again
	acquired fence
	closed   bool
}

// NewSwapchain presents to a window. NewSurface gets the device's VkInstance, and gives
// a VkSurfaceKHR that the swapchain then owns. An adopted device cannot present.
func (d *Device) NewSwapchain(newSurface func(instance uintptr) (uint64, error)) (*Swapchain, error) {
	if err := d.enter(false); err != nil {
		return nil, err
	}
	defer d.leave()
	if !d.offersSwapchains() {
		return nil, d.cannotPresent("it has no " + raw.KHRSwapchainExtensionName)
	}
	handle, err := newSurface(uintptr(d.instance.handle))
	if err != nil {
		return nil, err
	}
	s := &Swapchain{surface: surface{d: d, handle: raw.SurfaceKHR(handle)}}
	if err = s.negotiate(); err == nil {
		s.acquired, err = d.newFence()
	}
	if err != nil {
		s.destroy()
		return nil, err
	}
	d.adopt(s)
	return s, nil
}

// Order is that in which Present takes the bytes of a pixel.
func (s *Swapchain) Order() ByteOrder { return surfaceFormats[s.format.Format] }

// Present shows a frame of the window's size, with coordinates x, y and dense rows. The device
// copies it from its own memory, so the frame is uploaded only if it is newer on the host.
func (s *Swapchain) Present(ctx context.Context, frame *buffer.Buffer[uint32]) error {
	if frame == nil || frame.Rank() != 2 || frame.Len() == 0 || frame.Stride(0) != 1 || frame.Stride(1) < frame.Width() {
		return fmt.Errorf("%w: a frame has two dimensions and dense rows, from the top down", buffer.ErrShape)
	}
	view, err := frame.ReadOnly()
	if err != nil {
		return err
	}
	defer view.Close()
	taken, err := s.d.Take(ctx, view)
	if err != nil {
		return err
	}
	defer taken.lease.Release() // the copy has ended by then
	return s.present(raw.Buffer(taken.Handle), &raw.BufferImageCopy{
		BufferOffset: uint64(taken.Offset), BufferRowLength: uint32(frame.Stride(1)),
		ImageSubresource: raw.ImageSubresourceLayers{AspectMask: raw.ImageAspectColorBit, LayerCount: 1},
		ImageExtent:      raw.Extent3D{Width: uint32(frame.Width()), Height: uint32(frame.Height()), Depth: 1},
	})
}

// present waits on the host for each step, as all of lux's submissions do, so it needs no semaphore.
func (s *Swapchain) present(from raw.Buffer, region *raw.BufferImageCopy) error {
	d := s.d
	if err := d.enter(false); err != nil {
		return err
	}
	defer d.leave()
	if s.closed {
		return errors.New("the swapchain is closed")
	}
	if err := s.resize(raw.Extent2D{Width: region.ImageExtent.Width, Height: region.ImageExtent.Height}); err != nil {
		return err
	}
	index, err := s.acquire()
	if err != nil {
		return err
	}
	if err = s.show(index, from, region); err != nil {
		s.size = raw.Extent2D{} // only a new chain gets back an image that was not presented
	}
	return err
}

func (s *Swapchain) show(index uint32, from raw.Buffer, region *raw.BufferImageCopy) error {
	d, image := s.d, s.images[index]
	copying := scope{raw.PipelineStageTransferBit, raw.AccessTransferWriteBit}
	err := d.once(func(cb raw.CommandBuffer) {
		d.transition(cb, image, scope{stages: copying.stages}, copying, raw.ImageLayoutUndefined, raw.ImageLayoutTransferDstOptimal)
		d.api.CmdCopyBufferToImage(cb, from, image, raw.ImageLayoutTransferDstOptimal, 1, region)
		d.transition(cb, image, copying, scope{stages: raw.PipelineStageBottomOfPipeBit}, raw.ImageLayoutTransferDstOptimal, raw.ImageLayoutPresentSrcKHR)
	})
	if err != nil {
		return err
	}
	d.queueLock.Lock()
	defer d.queueLock.Unlock()
	info := raw.New(raw.PresentInfoKHR{SwapchainCount: 1, PSwapchains: &s.chain, PImageIndices: &index})
	return s.check("vkQueuePresentKHR", d.api.QueuePresentKHR(d.queue, info))
}

func (d *Device) transition(cb raw.CommandBuffer, image raw.Image, before, after scope, from, to uint32) {
	d.api.CmdPipelineBarrier(cb, before.stages, after.stages, 0, 0, nil, 0, nil, 1, raw.New(raw.ImageMemoryBarrier{
		SrcAccessMask: before.access, DstAccessMask: after.access, OldLayout: from, NewLayout: to,
		SrcQueueFamilyIndex: d.family, DstQueueFamilyIndex: d.family, Image: image,
		SubresourceRange: raw.ImageSubresourceRange{AspectMask: raw.ImageAspectColorBit, LevelCount: 1, LayerCount: 1},
	}))
}

func (s *Swapchain) check(command string, result raw.Result) error {
	switch result {
	case raw.ErrorOutOfDateKHR:
		s.size = raw.Extent2D{}
		return ErrResized
	case raw.Timeout, raw.NotReady:
		return ErrBusy
	case raw.ErrorInitializationFailed:
		return s.d.cannotPresent(command + " gave " + result.String())
	}
	return s.d.check(command, result)
}

// acquire gives an image that the window has finished with.
func (s *Swapchain) acquire() (index uint32, err error) {
	d := s.d
	if err := s.acquired.rearm(d); err != nil {
		return 0, err
	}
	if err := s.check("vkAcquireNextImageKHR", d.api.AcquireNextImageKHR(d.device, s.chain, uint64(acquireTime), 0, s.acquired.handle, &index)); err != nil {
		return 0, err
	}
	return index, s.acquired.wait(d)
}

func (s *Swapchain) resize(size raw.Extent2D) error {
	if size == s.size {
		return nil
	}
	d := s.d
	s.dropChain()
	if err := d.checkLoss(); err != nil {
		return err
	}
	info, err := s.swapchainInfo(size)
	if err != nil {
		return err
	}
	var chain raw.SwapchainKHR
	if err := s.check("vkCreateSwapchainKHR", d.api.CreateSwapchainKHR(d.device, info, nil, &chain)); err != nil {
		return err
	}
	s.chain = chain
	s.images, err = enumerate("vkGetSwapchainImagesKHR", func(count *uint32, items *raw.Image) raw.Result {
		return d.api.GetSwapchainImagesKHR(d.device, chain, count, items)
	})
	if err == nil {
		s.size = size
	}
	return err
}

func (s *Swapchain) dropChain() {
	if s.chain == 0 {
		return
	}
	d := s.d
	_ = d.drain() // a present has no fence; the device remembers a failure
	d.api.DestroySwapchainKHR(d.device, s.chain, nil)
	s.chain, s.images, s.size = 0, nil, raw.Extent2D{}
}

// Close frees the swapchain and its surface, and must come before the window is destroyed.
func (s *Swapchain) Close() { s.d.disown(s) }

func (s *Swapchain) destroy() {
	s.closed = true
	if s.acquired.signalled && s.d.stranded.Load() { // its wait may be the one that failed, and it is not the queue's
		_ = s.acquired.wait(s.d)
	}
	s.dropChain()
	s.d.api.DestroyFence(s.d.device, s.acquired.handle, nil)
	s.d.instance.api.DestroySurfaceKHR(s.d.instance.handle, s.handle, nil)
}
