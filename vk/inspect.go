package vk

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// An Inspector shows what a driver's compiler makes of shaders. It runs nothing and needs no
// memory, so it works on a driver that only pretends to have a card, as RADV does under RADV_FORCE_FAMILY.
type Inspector struct{ d *Device }

// An Inspection is a driver's account of one shader. The names in it are the driver's own.
type Inspection struct {
	// Statistics are such as the numbers of registers and of spills.
	Statistics map[string]float64
	// Listings are such as the assembly.
	Listings map[string]string
}

// OpenInspector chooses a device as Options.Select does, among those that the drivers offer now.
func OpenInspector(selector string) (_ *Inspector, err error) {
	in, err := newInstance(false)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			in.api.DestroyInstance(in.handle, nil)
		}
	}()
	adapters, err := in.adapters()
	if err != nil {
		return nil, err
	}
	a, err := choose(adapters, selector)
	if err != nil {
		return nil, err
	}
	if !a.has(raw.KHRPipelineExecutablePropertiesExtensionName) {
		return nil, fmt.Errorf("the driver of %s does not describe its shaders", a.info.Name)
	}
	d := &Device{adapter: a, instance: in, family: uint32(a.computeFamily()), layouts: map[bindings]shaderLayout{}}
	info := d.createInfo(raw.KHRPipelineExecutablePropertiesExtensionName)
	feature := raw.New(raw.PhysicalDevicePipelineExecutablePropertiesFeaturesKHR{PipelineExecutableInfo: 1})
	chain(&info.PNext, feature, &feature.PNext)
	if err := check("vkCreateDevice", in.api.CreateDevice(a.handle, info, nil, &d.device)); err != nil {
		return nil, err
	}
	d.api = in.commandsFor(d.device)
	return &Inspector{d}, nil
}

// Info describes the device.
func (i *Inspector) Info() Info { return i.d.info }

// Inspect compiles SPIR-V that has the given number of storage bindings. Listings take a driver longer than compiling does.
// It may be called from many goroutines.
func (i *Inspector) Inspect(code *plan.Code, storage int, withListings bool) (Inspection, error) {
	flags := uint32(raw.PipelineCreateCaptureStatisticsBitKHR)
	if withListings {
		flags |= raw.PipelineCreateCaptureInternalRepresentationsBitKHR
	}
	s, err := i.d.compile(code, storage, flags)
	if err != nil {
		return Inspection{}, err
	}
	defer s.destroy()
	executable := raw.New(raw.PipelineExecutableInfoKHR{Pipeline: s.pipeline}) // a compute pipeline has one
	statistics, err := i.statistics(executable)
	if err != nil || !withListings {
		return Inspection{Statistics: statistics}, err
	}
	listings, err := i.listings(executable)
	return Inspection{statistics, listings}, err
}

func (i *Inspector) statistics(executable *raw.PipelineExecutableInfoKHR) (map[string]float64, error) {
	list, err := enumerate("vkGetPipelineExecutableStatisticsKHR", func(count *uint32, items *raw.PipelineExecutableStatisticKHR) raw.Result {
		setAll(items, *count, *raw.New(raw.PipelineExecutableStatisticKHR{}))
		return i.d.api.GetPipelineExecutableStatisticsKHR(i.d.device, executable, count, items)
	})
	values := map[string]float64{}
	for _, s := range list {
		switch name := raw.GoString(&s.Name[0]); s.Format {
		case raw.PipelineExecutableStatisticFormatFloat64KHR:
			values[name] = math.Float64frombits(s.Value)
		case raw.PipelineExecutableStatisticFormatBool32KHR:
			values[name] = float64(uint32(s.Value))
		default:
			values[name] = float64(int64(s.Value))
		}
	}
	return values, err
}

func (i *Inspector) listings(executable *raw.PipelineExecutableInfoKHR) (map[string]string, error) {
	const command = "vkGetPipelineExecutableInternalRepresentationsKHR"
	get := func(count *uint32, items *raw.PipelineExecutableInternalRepresentationKHR) raw.Result {
		return i.d.api.GetPipelineExecutableInternalRepresentationsKHR(i.d.device, executable, count, items)
	}
	list, err := enumerate(command, func(count *uint32, items *raw.PipelineExecutableInternalRepresentationKHR) raw.Result {
		setAll(items, *count, *raw.New(raw.PipelineExecutableInternalRepresentationKHR{}))
		return get(count, items)
	})
	if err != nil {
		return nil, err
	}
	for n := range list { // that gave their sizes
		list[n].PData = unsafe.Pointer(&make([]byte, list[n].DataSize+1)[0])
	}
	err = check(command, get(new(uint32(len(list))), unsafe.SliceData(list)))
	texts := map[string]string{}
	for _, l := range list {
		if l.IsText != 0 {
			texts[raw.GoString(&l.Name[0])] = raw.GoString((*byte)(l.PData))
		}
	}
	return texts, err
}

// setAll readies an array, which may be nil, for the driver to fill.
func setAll[T any](first *T, count uint32, value T) {
	if first == nil {
		return
	}
	items := unsafe.Slice(first, count)
	for n := range items {
		items[n] = value
	}
}

// Close frees everything. No call may be in progress or follow.
func (i *Inspector) Close() {
	d := i.d
	for _, l := range d.layouts {
		d.destroyLayout(l)
	}
	d.api.DestroyDevice(d.device, nil)
	d.instance.api.DestroyInstance(d.instance.handle, nil)
}
