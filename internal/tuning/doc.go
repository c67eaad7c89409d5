// Package tuning searches for the quickest choices of schedule/auto by measuring them, and keeps the winners in files.
package tuning
