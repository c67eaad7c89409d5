package plan

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

const (
	// maxPrepared bounds the Bindings that an executor remembers, should its owner not Forget them.
	maxPrepared = 256
	// maxIdleShaders bounds the compiled kernels kept for Bindings that are yet to come.
	maxIdleShaders = 256
	// An idle workspace is emptied once it is this many times larger than any Binding needs.
	oversize = 4
)

// A prepared Binding has its route and its shaders.
type prepared struct {
	*route
	shaders []*sharedShader // by task, and nil for one on the host
	paces   []pace          // by task

	// Guarded by the executor.
	users   int // runs, and the executor's own table
	lastUse int64
}

// A sharedShader is one Code, compiled once for all the Bindings that use it.
type sharedShader struct {
	key    shaderKey
	users  int        // guarded by the executor
	mu     sync.Mutex // held while compiling
	shader Shader
}

type shaderKey struct {
	code    *Code
	storage int
}

// use gives the prepared form of b, and counts the caller as one of its users and
// as work that Close waits for. The caller ends both with finish.
func (e *Executor) use(b *Binding) (*prepared, error) {
	e.mu.Lock()
	if e.closed {
		e.mu.Unlock()
		return nil, ErrClosed
	}
	e.busy.Add(1)
	if p := e.prepared[b]; p != nil {
		e.touch(p)
		e.mu.Unlock()
		return p, nil
	}
	e.mu.Unlock()
	p, err := e.prepare(b)
	if err != nil {
		e.busy.Done()
	}
	return p, err
}

func (e *Executor) touch(p *prepared) {
	e.clock++
	p.users, p.lastUse = p.users+1, e.clock
}

// prepare compiles without the executor's lock, so that other Bindings keep running.
func (e *Executor) prepare(b *Binding) (*prepared, error) {
	if b == nil {
		return nil, errors.New("there is no binding to run")
	}
	r, err := newRoute(b, e.device != nil)
	if err != nil {
		return nil, err
	}
	p := &prepared{route: r, paces: make([]pace, len(b.Tasks)), shaders: e.shareShaders(b.Tasks), users: 1}
	err = e.compile(p.shaders)

	e.mu.Lock()
	defer e.mu.Unlock()
	if earlier := e.prepared[b]; err != nil || earlier != nil {
		e.unuse(p)
		p = earlier
	} else {
		e.evictOldest()
		e.prepared[b] = p
	}
	if err != nil {
		return nil, err
	}
	e.touch(p)
	return p, nil
}

func (e *Executor) shareShaders(tasks []Task) []*sharedShader {
	e.mu.Lock()
	defer e.mu.Unlock()
	shaders := make([]*sharedShader, len(tasks))
	for i, t := range tasks {
		if !t.onDevice() {
			continue
		}
		key := shaderKey{t.Code, len(t.Uses)}
		s := e.shaders[key]
		if s == nil {
			s = &sharedShader{key: key}
			e.shaders[key] = s
		} else if s.users == 0 {
			e.idleShaders = slices.DeleteFunc(e.idleShaders, func(idle *sharedShader) bool { return idle == s })
		}
		s.users++
		shaders[i] = s
	}
	return shaders
}

// compile works on all the shaders at once, since drivers compile on the calling thread.
func (e *Executor) compile(shaders []*sharedShader) error {
	var all sync.WaitGroup
	errs := make([]error, len(shaders))
	for i, s := range shaders {
		if s != nil && !slices.Contains(shaders[:i], s) {
			all.Go(func() { errs[i] = s.compile(e.device) })
		}
	}
	all.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sharedShader) compile(device Device) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shader != nil {
		return nil
	}
	shader, err := device.NewShader(s.key.code, s.key.storage)
	if err != nil {
		return fmt.Errorf("compiling %s for the device: %w", s.key.code.Name, err)
	}
	s.shader = shader
	return nil
}

func (e *Executor) evictOldest() {
	if len(e.prepared) < maxPrepared {
		return
	}
	var oldest *prepared
	for _, p := range e.prepared {
		if oldest == nil || p.lastUse < oldest.lastUse {
			oldest = p
		}
	}
	e.forget(oldest)
}

func (e *Executor) forget(p *prepared) {
	delete(e.prepared, p.binding)
	e.unuse(p)
}

// unuse ends one use of p, and after the last frees what only p needed.
func (e *Executor) unuse(p *prepared) {
	if p.users--; p.users > 0 {
		return
	}
	e.readDeviceTime()
	largest := 0
	for _, other := range e.prepared {
		largest = max(largest, other.footprint())
	}
	for _, w := range e.idle {
		w.forget(p.binding)
		if w.footprint() > oversize*largest {
			w.free()
		}
	}
	for _, s := range p.shaders {
		if s == nil {
			continue
		}
		if s.users--; s.users == 0 {
			e.idleShaders = append(e.idleShaders, s)
		}
	}
	e.trimShaders(maxIdleShaders)
}

func (e *Executor) trimShaders(keep int) {
	excess := max(0, len(e.idleShaders)-keep)
	for _, s := range e.idleShaders[:excess] {
		if s.shader != nil {
			s.shader.Free()
		}
		delete(e.shaders, s.key)
	}
	e.idleShaders = slices.Delete(e.idleShaders, 0, excess)
}

// DeviceBytes is about how much of a device's memory a run needs, the caller's buffers included.
func (b *Binding) DeviceBytes() int64 {
	r, err := newRoute(b, true)
	if err != nil {
		return 0 // its run says why
	}
	bytes := r.footprint() - r.hostBytes
	for _, s := range r.slots {
		if s.kept && !s.onHost { // a Memo is outside the workspace's arenas
			bytes += s.reach
		}
	}
	return int64(bytes)
}

// footprint is about the most memory that the route needs of a workspace.
func (r *route) footprint() int {
	bytes := r.hostBytes
	for slot, s := range r.slots {
		if slot < r.buffers || s.onHost { // it may be staged
			bytes += s.reach
		}
	}
	for _, chunk := range r.deviceChunks {
		bytes += chunk
	}
	return bytes
}
