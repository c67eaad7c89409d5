package conformance

import "testing"

func TestTheReferenceGivesRandom123sKnownAnswer(t *testing.T) {
	if got := threefry(13, [2]uint32{}, [2]uint32{}); got != [2]uint32{0x9d1c5ec6, 0x8bd50731} {
		t.Errorf("it gives %x", got)
	}
}
