package aot

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/lux/lux/internal/bundle"
)

// kernelAlign is the alignment of each kernel in the machine code.
const kernelAlign = 64

// linked is all that was compiled, laid out.
type linked struct {
	plans []byte
	// code has each platform's machine code, which starts with the stamp, and offsets the place of each kernel there.
	code    map[string][]byte
	offsets map[string]map[string]int
	stamp   bundle.Stamp
}

func (b *builder) link() (l *linked, err error) {
	l = &linked{code: map[string][]byte{}, offsets: map[string]map[string]int{}}
	for _, platform := range b.Platforms {
		l.code[platform], l.offsets[platform] = make([]byte, kernelAlign), map[string]int{}
	}
	var index bundle.Index
	for _, p := range b.pipelines {
		entry, err := l.addPipeline(p)
		if err != nil {
			return nil, err
		}
		index.Pipelines = append(index.Pipelines, entry)
	}
	hash := sha256.New()
	hash.Write(l.plans)
	for _, platform := range b.Platforms {
		hash.Write(l.code[platform])
	}
	l.stamp = bundle.Stamp(hash.Sum(nil))
	for _, code := range l.code {
		copy(code, l.stamp[:])
	}
	index.Stamp = l.stamp
	l.plans, err = bundle.Finish(l.plans, &index)
	return l, err
}

func (l *linked) addPipeline(p *pipeline) (entry bundle.Entry, err error) {
	header := bundle.Pipeline{Name: p.name, States: p.states}
	for _, u := range p.units {
		for _, t := range u.targets {
			m := bundle.Machine{Device: t.Device}
			if t.Device == nil {
				m.Level = t.name
			}
			for _, v := range t.versions {
				span, err := l.addVersion(v)
				if err != nil {
					return entry, err
				}
				m.Versions = append(m.Versions, bundle.Version{Span: span, Signature: v.signature.Bare()})
			}
			u.Machines = append(u.Machines, m)
		}
		header.Units, entry.Fingerprints = append(header.Units, u.Unit), append(entry.Fingerprints, u.fingerprint)
	}
	entry.Span, err = bundle.Append(&l.plans, &header)
	return entry, err
}

func (l *linked) addVersion(v *version) (bundle.Span, error) {
	part := bundle.Plan{Plan: v.plan}
	for _, platform := range slices.Sorted(maps.Keys(v.code)) {
		places := bundle.Places{Platform: platform}
		for _, kernel := range v.code[platform] {
			places.Offsets = append(places.Offsets, l.place(platform, kernel))
		}
		part.Places = append(part.Places, places)
	}
	return bundle.AppendPlan(&l.plans, &part)
}

// place gives a kernel's offset. Many are the same in several versions.
func (l *linked) place(platform string, kernel []byte) int {
	offset, known := l.offsets[platform][string(kernel)]
	if !known {
		offset = len(l.code[platform])
		l.offsets[platform][string(kernel)] = offset
		l.code[platform] = append(append(l.code[platform], kernel...), make([]byte, -len(kernel)&(kernelAlign-1))...)
	}
	return offset
}
