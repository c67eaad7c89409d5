package main

import (
	"testing"

	"github.com/lux/lux/engine/generated"
	"github.com/lux/lux/tools/dist/precompile"
)

func TestWhatTheArchivesCarryCanBeBuiltAndGetsItsCode(t *testing.T) {
	code := new(generated.Code)
	pipelines, err := precompile.Pipelines(withCode(entries(), code))
	if err != nil || len(pipelines) <= len(precompile.Common) {
		t.Fatalf("there are %d pipelines: %v", len(pipelines), err)
	}
	for _, p := range pipelines {
		if p.Program.Generated != code {
			t.Errorf("%s has no generated code", p.Name)
		}
	}
}
