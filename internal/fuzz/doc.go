// Package fuzz holds the differential test of the compiler: random pipelines,
// schedules and buffers must give what the evaluator gives, bit for bit.
//
// LUX_FUZZ=FIRST:COUNT picks other seeds than the few that always run.
package fuzz
