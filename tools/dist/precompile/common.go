package precompile

// Common is what the archives carry. The hook in tools/dist names the first.
var Common = []Variants{
	{Entry: "camera"},
	{Entry: "unsharp"},
}
