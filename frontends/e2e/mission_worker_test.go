//go:build e2e

package e2e

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func TestMissionWorkerEndsWithItsMission(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	onForge := func(repo string, tasks ...macp.Task) string {
		return s.importMission(coord.MissionFile{Title: "Ends", MaxAttempts: 1, Source: brain.Source{Repo: repo}, Tasks: tasks})
	}
	last := job("a-b", "true", "test -e dot -a -e colon")
	last.DependsOn = []string{"a.b", "a:..b"}
	mission := onForge(s.repo.FullName(), job("a.b", "touch dot"), job("a:..b", "touch colon"), last)

	s.exits(2, []string{"--mission is empty"}, `mosaic worker run dev-1 --once --mission "$unset"`)
	held := stationData[brain.Mission](s, "coord mission create --title Held").ID
	s.must("mosaic worker run dev-1 --exit-when-idle 2s --mission "+held, "no task is ready for this worker")

	s.must("mosaic identity seat create rev-1 --lane reviewer")
	s.exits(3, []string{"worker.no_push"}, "mosaic worker run rev-1 --mission "+mission)
	is.Equal(s.task(mission+".a.b").Failures, 0)

	s.must("mosaic worker run dev-1 --mission "+mission, "the mission has completed")
	branch := stationData[coord.Board](s, "coord mission view "+mission).Branch
	is.Equal(branch, s.task(mission+".a-b").Result.Branch)
	s.must("mosaic coord mission view "+mission, "--head "+branch)
	s.inSeat(0, `git init -q; git remote add origin "$(echo "$URL" | sed 's|://|://ada@|')"`)
	is.Equal(s.inSeat(0, `git ls-remote origin 'dev-1/*' | wc -l`), "3") // a branch for each task

	s.must(`mosaic policy show | jq '.denies = [{lanes: ["*"], capabilities: ["git.repo.push"], scope: {repo: ["acme/closed"]}}]' | mosaic policy apply --input -`)
	mission = onForge("acme/closed", job("a", "true"))
	s.exits(4, []string{"may not push to acme/closed", "stalled"}, "mosaic worker run dev-1 --mission "+mission)
}
