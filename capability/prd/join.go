package prd

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// joinID names the last task of a plan. No requirement has this id, since theirs end in a digit.
const joinID = "all"

// join ends a mission of several tasks with one that only merges their work. Its branch is the
// one to propose, and its gates show that no requirement has undone another.
func join(ctx context.Context, mission *coord.MissionFile) {
	if len(mission.Tasks) < 2 {
		return
	}
	last := macp.Task{ID: joinID, Title: "Check all requirements together", Command: "true"}
	needed, checked := map[string]bool{}, map[string]bool{}
	for _, task := range mission.Tasks {
		for _, id := range task.DependsOn {
			needed[id] = true
		}
	}
	for _, task := range mission.Tasks {
		if !needed[task.ID] {
			last.DependsOn = append(last.DependsOn, task.ID)
		}
		for _, gate := range task.QualityGates {
			if !checked[gate.Command] {
				checked[gate.Command], last.QualityGates = true, append(last.QualityGates, gate)
			}
		}
	}
	call, room := capability.Current(ctx), max(brain.MaxGates-len(mission.QualityGates), 0)
	if len(last.DependsOn) > brain.MaxDependencies || len(mission.Tasks) >= brain.MaxTasks {
		call.Note("prd.unjoined", "there are too many requirements to merge in one task, so the mission ends in several branches; split the document")
		return
	}
	if len(last.QualityGates) > room {
		call.Note("prd.unchecked", "a task has at most %d gates, so the task %q repeats only the first %d of %d checks", brain.MaxGates, joinID, room, len(last.QualityGates))
		last.QualityGates = slices.Clip(last.QualityGates[:room])
	}
	mission.Tasks = append(mission.Tasks, last)
}
