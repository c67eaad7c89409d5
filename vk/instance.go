package vk

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk/internal/loader"
	"github.com/lux/lux/vk/internal/raw"
)

// apiVersion is Vulkan 1.1, the first with SPIR-V 1.3. Anything newer comes through extensions.
const apiVersion = 1<<22 | 1<<12

// An instance is a VkInstance with its commands.
type instance struct {
	handle raw.Instance
	api    *raw.Commands
	log    *messageLog // set if lux made it with the validation layer
	// surfaces says that lux made it with the extensions for windows.
	surfaces bool
}

// entryPoint gives the address of vkGetInstanceProcAddr.
func entryPoint() (uintptr, error) {
	address, err := loader.Entry()
	if err != nil {
		return 0, missing(err.Error(), "libvulkan1")
	}
	return address, nil
}

// plain serves every device without validation, and is never destroyed.
// That keeps the drivers loaded: some do not survive being loaded over and over.
var plain struct {
	sync.Mutex
	instance *instance
	err      error
}

// plainInstance makes that instance once, unless it was only memory that was missing.
func plainInstance() (*instance, error) {
	plain.Lock()
	defer plain.Unlock()
	if plain.instance == nil && (plain.err == nil || errors.Is(plain.err, buffer.ErrOutOfMemory)) {
		plain.instance, plain.err = newInstance(false)
	}
	return plain.instance, plain.err
}

func newInstance(validate bool) (*instance, error) {
	getProc, err := entryPoint()
	if err != nil {
		return nil, err
	}
	global := raw.Load(getProc, 0)
	available, err := extensionNames(func(count *uint32, items *raw.ExtensionProperties) raw.Result {
		return global.EnumerateInstanceExtensionProperties(nil, count, items)
	})
	if err != nil {
		return nil, err
	}
	info := raw.New(raw.InstanceCreateInfo{
		PApplicationInfo: raw.New(raw.ApplicationInfo{PEngineName: raw.CString("lux"), ApiVersion: apiVersion}),
	})
	extensions := slices.DeleteFunc(slices.Clone(surfaceExtensions), func(name string) bool { return !slices.Contains(available, name) })
	if slices.Contains(available, raw.KHRPortabilityEnumerationExtensionName) {
		extensions = append(extensions, raw.KHRPortabilityEnumerationExtensionName)
		info.Flags = raw.InstanceCreateEnumeratePortabilityBitKHR
	}
	if validate {
		raw.GuardLayers()
		extensions = append(extensions, requestValidation(info)...)
	}
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = cStrings(extensions)

	in := &instance{surfaces: slices.Contains(extensions, raw.KHRSurfaceExtensionName)}
	switch result := global.CreateInstance(info, nil, &in.handle); {
	case result == raw.ErrorLayerNotPresent:
		return nil, missing("the validation layer was not found", "vulkan-validationlayers")
	case result == raw.ErrorIncompatibleDriver:
		return nil, noDriver()
	case result == raw.ErrorOutOfHostMemory, result == raw.ErrorOutOfDeviceMemory:
		return nil, check("vkCreateInstance", result)
	case result < 0:
		return nil, fmt.Errorf("%w: vkCreateInstance gave %v", ErrUnavailable, result)
	}
	in.api = raw.Load(getProc, in.handle)
	if validate {
		if err := in.startLog(); err != nil {
			in.api.DestroyInstance(in.handle, nil)
			return nil, err
		}
	}
	return in, nil
}

// release destroys an instance that belongs to one device, as those with validation do.
func (in *instance) release() {
	if in.log != nil {
		in.stopLog()
		in.api.DestroyInstance(in.handle, nil)
	}
}

func extensionNames(call func(*uint32, *raw.ExtensionProperties) raw.Result) ([]string, error) {
	properties, err := enumerate("listing extensions", call)
	names := make([]string, len(properties))
	for i := range properties {
		names[i] = raw.GoString(&properties[i].ExtensionName[0])
	}
	return names, err
}

// cStrings gives the count and the address of an array of C strings.
func cStrings(strings []string) (uint32, **byte) {
	var pointers []*byte
	for _, s := range strings {
		pointers = append(pointers, raw.CString(s))
	}
	return uint32(len(pointers)), unsafe.SliceData(pointers)
}

// chain adds a structure, whose own pNext is next, to the front of a pNext chain.
func chain[T any](head *unsafe.Pointer, s *T, next *unsafe.Pointer) {
	*next, *head = *head, unsafe.Pointer(s)
}
