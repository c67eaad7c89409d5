package buffer_test

import (
	"fmt"

	"github.com/lux/lux/buffer"
)

func Example() {
	b := buffer.Must(buffer.From([]uint8{1, 2, 3, 4, 5, 6}, 3, 2))
	right := buffer.Must(b.Crop(0, 1, 2)) // keeps the coordinates 1 and 2
	row := buffer.Must(right.Slice(1, 1))
	fmt.Println(right, row.Fill(9))
	fmt.Println(right.Values())
	fmt.Println(b.Values())
	// Output:
	// uint8[1..2, 0..1] <nil>
	// [2 3 9 9] <nil>
	// [1 2 3 4 9 9] <nil>
}
