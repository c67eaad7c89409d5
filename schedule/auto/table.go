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

// slot gives the number of key, and whether it was there already.
func (t *table) slot(key uint64) (value *uint32, found bool) {
	for i := key >> 32; ; i++ {
		e := &t.entries[i%uint64(len(t.entries))]
		if e.epoch != t.epoch {
			*e = entry{key, t.epoch, 0}
			return &e.value, false
		}
		if e.key == key {
			return &e.value, true
		}
	}
}
