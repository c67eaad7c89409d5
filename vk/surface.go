package vk

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lux/lux/vk/internal/raw"
)

// ErrCannotPresent is the cause when a device cannot show pictures in a window.
var ErrCannotPresent = errors.New("cannot present")

// surfaceExtensions are enabled wherever they are offered, so that any device can later
// be given a window. Wayland's is left out: with it, Mesa looks for a compositor on
// every start and complains where there is none.
var surfaceExtensions = []string{
	raw.KHRSurfaceExtensionName, raw.KHRXcbSurfaceExtensionName, raw.KHRXlibSurfaceExtensionName,
	raw.KHRWin32SurfaceExtensionName, raw.EXTMetalSurfaceExtensionName,
}

// A ByteOrder is that of the four bytes of a swapchain's pixel. The colours are encoded as sRGB.
type ByteOrder int

// The byte orders.
const (
	BGRA ByteOrder = iota
	RGBA
)

// surfaceFormats are those that a frame can be copied to as it is. A copy converts
// nothing, so the UNORM and SRGB ones show the same colours.
var surfaceFormats = map[uint32]ByteOrder{
	raw.FormatB8g8r8a8Unorm: BGRA, raw.FormatB8g8r8a8Srgb: BGRA,
	raw.FormatR8g8b8a8Unorm: RGBA, raw.FormatR8g8b8a8Srgb: RGBA,
}

// A surface is a VkSurfaceKHR, and the way in which a device presents to it.
type surface struct {
	d      *Device
	handle raw.SurfaceKHR
	format raw.SurfaceFormatKHR
	mode   uint32
}

func (d *Device) offersSwapchains() bool {
	return d.instance.surfaces && d.has(raw.KHRSwapchainExtensionName)
}

func (d *Device) cannotPresent(why string) error {
	return fmt.Errorf("%s %w: %s", d.info.Name, ErrCannotPresent, why)
}

// negotiate chooses the format and the mode.
func (s *surface) negotiate() error {
	api, physical := s.d.instance.api, s.d.handle
	var supported uint32
	if err := check("vkGetPhysicalDeviceSurfaceSupportKHR", api.GetPhysicalDeviceSurfaceSupportKHR(physical, s.d.family, s.handle, &supported)); err != nil {
		return err
	}
	if supported == 0 {
		return s.d.cannotPresent("its queue does not reach this display")
	}
	formats, noFormats := enumerate("vkGetPhysicalDeviceSurfaceFormatsKHR", func(count *uint32, items *raw.SurfaceFormatKHR) raw.Result {
		return api.GetPhysicalDeviceSurfaceFormatsKHR(physical, s.handle, count, items)
	})
	modes, noModes := enumerate("vkGetPhysicalDeviceSurfacePresentModesKHR", func(count, items *uint32) raw.Result {
		return api.GetPhysicalDeviceSurfacePresentModesKHR(physical, s.handle, count, items)
	})
	limits, noLimits := s.limits()
	if err := errors.Join(noFormats, noModes, noLimits); err != nil {
		return err
	}
	i := slices.IndexFunc(formats, func(f raw.SurfaceFormatKHR) bool {
		_, known := surfaceFormats[f.Format]
		return known && f.ColorSpace == raw.ColorSpaceSrgbNonlinearKHR
	})
	if i < 0 || limits.SupportedUsageFlags&raw.ImageUsageTransferDstBit == 0 {
		return s.d.cannotPresent("the window takes no copies of 8-bit sRGB")
	}
	// Neither mode tears. With a mailbox, a new frame does not queue behind an older one.
	if s.format, s.mode = formats[i], raw.PresentModeFifoKHR; slices.Contains(modes, raw.PresentModeMailboxKHR) {
		s.mode = raw.PresentModeMailboxKHR
	}
	return nil
}

func (s *surface) limits() (limits raw.SurfaceCapabilitiesKHR, err error) {
	result := s.d.instance.api.GetPhysicalDeviceSurfaceCapabilitiesKHR(s.d.handle, s.handle, &limits)
	return limits, check("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", result)
}

// swapchainInfo describes a swapchain of the given size, or gives ErrResized if the window has another.
func (s *surface) swapchainInfo(size raw.Extent2D) (*raw.SwapchainCreateInfoKHR, error) {
	limits, err := s.limits()
	if err != nil {
		return nil, err
	}
	if followsSwapchain := limits.CurrentExtent.Width == math.MaxUint32; !followsSwapchain && limits.CurrentExtent != size {
		return nil, ErrResized
	}
	images := max(limits.MinImageCount, 3)
	if limits.MaxImageCount > 0 {
		images = min(images, limits.MaxImageCount)
	}
	return raw.New(raw.SwapchainCreateInfoKHR{
		Surface: s.handle, MinImageCount: images, ImageFormat: s.format.Format, ImageColorSpace: s.format.ColorSpace,
		ImageExtent: size, ImageArrayLayers: 1, ImageUsage: raw.ImageUsageTransferDstBit,
		PreTransform: limits.CurrentTransform, PresentMode: s.mode, Clipped: 1,
		CompositeAlpha: limits.SupportedCompositeAlpha & -limits.SupportedCompositeAlpha, // the lowest bit is opaque
	}), nil
}
