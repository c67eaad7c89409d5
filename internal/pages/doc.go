// Package pages tells the system how memory will be used.
package pages
