package auto

// A table maps hashes to numbers. Trials spend most of their time in one, and Go's
// own maps take several times as long to search and to empty.
type table struct {
	entries [4 * maxVisits]entry
	// epoch marks the entries that are in use.
	epoch uint32
}

type entry struct {
	key          uint64
	epoch, value uint32
}

func (t *table) clear() { t.epoch++ }

func (t *table) find(key uint64) *entry {
	for i := key >> 32; ; i++ {
		if e := &t.entries[i%uint64(len(t.entries))]; e.epoch != t.epoch || e.key == key {
			return e
		}
	}
}

func (t *table) has(key uint64) bool { return t.find(key).epoch == t.epoch }

// slot gives the number of key, and whether it was there already.
func (t *table) slot(key uint64) (value *uint32, found bool) {
	e := t.find(key)
	if found = e.epoch == t.epoch; !found {
		*e = entry{key, t.epoch, 0}
	}
	return &e.value, found
}
