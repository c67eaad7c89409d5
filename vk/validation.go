package vk

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux/vk/internal/audit"
	"github.com/lux/lux/vk/internal/raw"
)

const maxMessages = 100

// A messageLog collects what the validation layer says about one instance.
type messageLog struct {
	messenger raw.DebugUtilsMessengerEXT
	mu        sync.Mutex
	messages  []string
}

func (log *messageLog) add(message string) {
	log.mu.Lock()
	defer log.mu.Unlock()
	if len(log.messages) < maxMessages {
		log.messages = append(log.messages, message)
	}
}

// commandsFor gives a device's commands, which are audited if the instance validates.
func (in *instance) commandsFor(device raw.Device) *audit.Layer {
	if in.log == nil {
		return audit.New(in.api.ForDevice(device), nil)
	}
	return audit.New(in.api.ForDevice(device), in.log.add)
}

// activeLogs keeps each log alive while C holds its address.
var activeLogs sync.Map

// onMessage is made once, because a process can have only so many callbacks.
var onMessage = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, _ uintptr, data *raw.DebugUtilsMessengerCallbackDataEXT, log *messageLog) uintptr {
		log.add(raw.GoString(data.PMessage))
		return 0
	})
})

// requestValidation asks for core and synchronization validation, and gives the
// extensions that they need.
func requestValidation(info *raw.InstanceCreateInfo) []string {
	info.EnabledLayerCount, info.PpEnabledLayerNames = cStrings([]string{"VK_LAYER_KHRONOS_validation"})
	features := raw.New(raw.ValidationFeaturesEXT{
		EnabledValidationFeatureCount: 1,
		PEnabledValidationFeatures:    new(uint32(raw.ValidationFeatureEnableSynchronizationValidationEXT)),
	})
	chain(&info.PNext, features, &features.PNext)
	return []string{raw.EXTDebugUtilsExtensionName, raw.EXTValidationFeaturesExtensionName}
}

func (in *instance) startLog() error {
	log := new(messageLog)
	info := raw.New(raw.DebugUtilsMessengerCreateInfoEXT{
		MessageSeverity: raw.DebugUtilsMessageSeverityWarningBitEXT | raw.DebugUtilsMessageSeverityErrorBitEXT,
		MessageType:     raw.DebugUtilsMessageTypeValidationBitEXT,
		PfnUserCallback: onMessage(),
		PUserData:       unsafe.Pointer(log),
	})
	result := in.api.CreateDebugUtilsMessengerEXT(in.handle, info, nil, &log.messenger)
	if err := check("vkCreateDebugUtilsMessengerEXT", result); err != nil {
		return err
	}
	activeLogs.Store(log, nil)
	in.log = log
	return nil
}

func (in *instance) stopLog() {
	in.api.DestroyDebugUtilsMessengerEXT(in.handle, in.log.messenger, nil)
	activeLogs.Delete(in.log)
}

// Messages lists the first warnings and errors of the validation layer, and the
// barriers that lux's own audit found missing, for a device opened with Validate.
// It works after Close, which may add some.
func (d *Device) Messages() []string {
	log := d.instance.log
	if log == nil {
		return nil
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	return slices.Clone(log.messages)
}
