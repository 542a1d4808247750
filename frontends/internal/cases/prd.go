package cases

import (
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func prdCases() []mosaictest.Case {
	document := func(h harness) prd.FileInput {
		h.WriteFile("PRD.md", "# Export\n## Problem\nRetyping\n## Goals\nNone of it\n## Requirements\n### R1: CSV\n- [x] Opens\n### R2: PDF\n- Check: `true`\n")
		return prd.FileInput{File: "PRD.md"}
	}
	return []mosaictest.Case{
		mosaictest.NewCase(prd.Init, func(harness) prd.InitInput {
			return prd.InitInput{Title: "Export", Problem: "Retyping", Goals: []string{"None of it"}, Requirements: []string{"CSV: it opens"}}
		}, func(_ harness, out prd.Started) bool { return out.Requirements == 1 && out.Problems == 0 }),
		mosaictest.NewCase(prd.Validate, document, func(_ harness, out prd.Checked) bool { return out.Valid && out.Requirements == 2 }),
		mosaictest.NewCase(prd.Status, func(h harness) prd.StatusInput { return prd.StatusInput{FileInput: document(h)} },
			func(_ harness, out prd.Progress) bool { return out.Done == 1 && out.Total == 2 }),
		mosaictest.NewCase(prd.Plan, func(h harness) prd.PlanInput { return prd.PlanInput{FileInput: document(h)} },
			func(_ harness, out prd.Planned) bool { return out.Tasks == 1 && len(out.Done) == 1 }),
		mosaictest.NewCase(rails.Init, func(h harness) rails.InitInput {
			h.Git("init", "--quiet")
			h.WriteFile("go.mod", "module example.test/widgets\n")
			return rails.InitInput{}
		}, func(_ harness, out rails.Initialized) bool { return out.Guarded && len(out.Rails) == 4 }),
		mosaictest.NewCase(rails.Check, func(h harness) rails.CheckInput {
			h.WriteFile(rails.Path, `{"schemaVersion": 1, "rails": [{"name": "test", "gate": "printf done"}]}`)
			return rails.CheckInput{}
		}, func(_ harness, out rails.Report) bool { return out.Passed && out.GateResults[0].Output == "done" }),
	}
}
