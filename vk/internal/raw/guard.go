package raw

import (
	"sync"
	"sync/atomic"
)

// The validation layer keeps all instances and devices in one table with no lock. A call on
// one device can crash if another is made or destroyed at that moment.
var (
	guarded       atomic.Bool
	layers        sync.RWMutex
	alone, beside = sync.Locker(&layers), layers.RLocker()
)

// GuardLayers makes the creation and destruction of instances and devices wait, from now on, until no other call is under way.
func GuardLayers() { guarded.Store(true) }

// hold takes a lock if the layers are guarded, and gives what to unlock.
func hold(lock sync.Locker) sync.Locker {
	if !guarded.Load() {
		return noLock{}
	}
	lock.Lock()
	return lock
}

type noLock struct{}

func (noLock) Lock()   {}
func (noLock) Unlock() {}
