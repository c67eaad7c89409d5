package precompile

var (
	bytes = []string{"type=uint8", "rank=2|3"}
	both  = []string{"type=uint8|uint16", "rank=2|3"}
	rgba  = []string{"type=uint8", "rank=3", "alpha=yes"}
)

// Common is what the archives carry. The hook in tools/dist names the first.
var Common = []Variants{
	{"camera", nil},
	{"unsharp", nil},
	{"gaussian", both},
	{"gaussian", rgba},
	{"box", bytes},
	{"box", rgba},
	{"median", append(bytes, "radius=1|2")},
	{"median", rgba},
	{"bilateral", bytes},
	{"bilateral", rgba},
	{"guided", bytes},
	{"guided", rgba},
	{"sobel", bytes},
	{"erode", bytes},
	{"dilate", bytes},
	{"threshold", bytes},
	{"resize", append(both, "method=cubic|area")},
	{"resize", rgba},
	{"rotate", bytes},
	{"rotate", rgba},
	{"grey", bytes[:1]},
	{"gamma", bytes},
	{"equalize", bytes},
	{"normalize", bytes},
}
