// Package shop is a user's module. The tests copy it out of the checkout, and generate its other packages.
package shop

//go:generate go run ./luxgen gen tint -o tinting --platforms $PLATFORMS --layouts planar,rgb --frames nv12,rgba
//go:generate go run ./luxgen gen $ODD trail -o first/twin --platforms $PLATFORMS --layouts none --frames gray
//go:generate env GOMAXPROCS=1 go run ./luxgen gen $ODD trail -o second/twin --platforms $PLATFORMS --layouts none --frames gray
