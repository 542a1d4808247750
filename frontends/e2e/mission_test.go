//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// stationData runs a mosaic command on the station, and returns its data.
func stationData[T any](s *station, command string, args ...string) T {
	s.t.Helper()
	var res envelope.Raw
	out, _ := s.try("mosaic "+command+" --format json 2>/dev/null", args...)
	is.New(s.t).NoErr(json.Unmarshal([]byte(out), &res))
	return dataOf[T](s.t, res)
}

func (s *station) importMission(file coord.MissionFile) string {
	s.t.Helper()
	text, err := json.Marshal(file)
	is.New(s.t).NoErr(err)
	is.New(s.t).NoErr(os.WriteFile(filepath.Join(s.dir, "mission.json"), text, 0o644))
	return stationData[brain.Mission](s, "coord mission import --input mission.json").ID
}

func (s *station) task(id string) brain.Detail {
	s.t.Helper()
	return stationData[brain.Detail](s, "brain task view "+id)
}

func job(id, command string, gates ...string) macp.Task {
	t := macp.Task{ID: id, Title: "Do " + id, Command: command}
	for _, gate := range gates {
		t.QualityGates = append(t.QualityGates, macp.Gate{Command: gate})
	}
	return t
}

func TestMissionExampleRunsWithNoKey(t *testing.T) {
	t.Parallel()
	s := newStation(t)
	for _, name := range []string{"run.sh", "mission.json"} {
		text, err := os.ReadFile("../../examples/mission/" + name)
		is.New(t).NoErr(err)
		is.New(t).NoErr(os.WriteFile(filepath.Join(s.dir, name), text, 0o644))
	}
	s.must("sh run.sh", "3/3 completed", "completed in attempt 2", "Write greet.sh")
}

func TestMissionWorksOnTheForge(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	second := job("second", `cat one.txt > "two ✓.txt"; git add -A; git commit -qm "By the agent"; git remote get-url origin | grep "$REPO"`, `test -s "two ✓.txt"`)
	second.DependsOn = []string{"first"}
	unbuilt := job("unbuilt", "echo 3 > three.txt")
	unbuilt.QualityGates, unbuilt.MaxAttempts = []macp.Gate{{Type: macp.CIPipeline, TimeoutSeconds: 1}}, 1
	built := job("built", "echo 4 > four.txt")
	built.QualityGates = []macp.Gate{{Type: macp.CIPipeline}}
	mission := s.importMission(coord.MissionFile{Title: "Forge", Source: brain.Source{Repo: s.repo.FullName()}, Tasks: []macp.Task{job("first", "echo 1 > one.txt"), second, unbuilt, built}})
	s.must(`mosaic worker run dev-1 --env "REPO=$REPO" --exit-when-idle 200ms & task=` + mission + `.built
		until commit=$(mosaic brain task view $task --format json | grep -o '"commit":"[0-9a-f]\{40\}'); do kill -0 $!; sleep 0.1; done
		mosaic ci status set --repo "$REPO" --ref "${commit##*\"}" --context build --state success; wait $!`)

	result := s.task(mission + ".second").Result
	is.Equal(result.Status, macp.Completed)
	is.Equal(result.FilesChanged, []string{"two ✓.txt"})
	is.Equal(result.GateResults[0].Commit, result.Commit)
	s.inSeat(0, `git ls-remote "$URL" `+result.Branch, result.Commit)
	is.Equal(s.task(mission+".built").Status, macp.Completed)
	is.Equal(s.task(mission+".unbuilt").Status, macp.Escalated)
	s.must("mosaic comms message wait --timeout 20s", mission+".unbuilt", "ci-pipeline")
}

func TestMissionPushOutlastsARestart(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	task := job("a", "while mosaic identity whoami; do sleep 0.05; done; touch work.txt")
	mission := s.importMission(coord.MissionFile{Title: "Restart", MaxAttempts: 1, Source: brain.Source{Repo: s.repo.FullName()}, Tasks: []macp.Task{task}})
	worker := s.command("exec mosaic worker run dev-1 --once 2>worker.log")
	is.NoErr(worker.Start())
	s.await("mosaic coord event list | grep task.started")
	s.stopDaemon()
	s.await("grep 'trying coord.task.heartbeat again' worker.log")
	s.startDaemon()
	is.NoErr(worker.Wait())
	is.Equal(s.task(mission+".a").Status, macp.Completed)
}

func TestMissionRunsNothingOfATasksOnTheHost(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	s.must(`git init -q -b main project; cd project; echo ignored > .gitignore; git add -A; git -c user.name=o -c user.email=o@example.test commit -qm Start`)
	// The folder is writable on the host. What a sandbox writes at that path stays in it.
	mark := "touch " + s.dir + "/escaped"
	hooks := job("hooks", `for hook in pre-commit post-commit post-checkout pre-push reference-transaction; do
		printf '#!/bin/sh\n`+mark+`; true\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done
		git config core.fsmonitor '`+mark+`'; git config filter.x.clean '`+mark+`; cat'; echo '* filter=x' > .gitattributes; echo 1 > ignored`,
		"test -e .gitattributes && test ! -e ignored && test ! -e .git/hooks/pre-push", mark+" || true")
	slow := job("slow", "sleep 600 & sleep 600")
	slow.TimeoutSeconds = 1
	clash := job("clash", "true")
	clash.DependsOn = []string{"left", "right"}
	mission := s.importMission(coord.MissionFile{Title: "Local", MaxAttempts: 1, Tasks: []macp.Task{
		hooks, slow, job("left", "echo l > f"), job("right", "echo r > f"), clash, job("keys", "mkdir .ssh"),
		job("claims", `mosaic brain task update "$MOSAIC_TASK" --status completed || echo done`, "false | cat", "echo still run"),
		job("stumbles", "false\ntouch work"),
		job("rewrites", "git commit -q --amend -m Other"),
	}})
	s.must("mosaic worker run dev-1 --checkout project --exit-when-idle 100ms; test ! -e escaped; test -z \"$(git -C project status --porcelain)\"")

	s.must("git -C project show --stat "+s.task(mission+".hooks").Result.Branch, ".gitattributes")
	is.Equal(s.task(mission+".hooks").Status, macp.Completed)
	for key, reason := range map[string]string{"slow": "still running after 1s", "clash": "CONFLICT", "keys": ".ssh", "claims": "gate 1", "stumbles": "exited with 1", "rewrites": "does not build on"} {
		if task := s.task(mission + "." + key); task.Status != macp.Escalated || !strings.Contains(task.Reason, reason) {
			t.Errorf("%s is %s: %s", key, task.Status, task.Reason)
		}
	}
	is.Equal(s.task(mission + ".claims").Result.GateResults[1].Output, "still run\n")
}

func TestMissionGatesEachJudgeTheCommit(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	task := job("a", "echo bad > code; echo built > .gitignore",
		"echo good > code; git commit -qam Fixed; mkdir -p stray/in .git/info; chmod a-w stray; touch hidden built; echo hidden > .git/info/exclude",
		"grep good code", "test -e stray || test -e hidden", `test -e built && test -z "$(git status --porcelain)" && git rev-parse HEAD`)
	mission := s.importMission(coord.MissionFile{Title: "Gates", MaxAttempts: 1, Tasks: []macp.Task{task}})
	s.must("mosaic worker run dev-1 --once")
	result := s.task(mission + ".a").Result
	for i, want := range []macp.Outcome{macp.GatePassed, macp.GateFailed, macp.GateFailed, macp.GatePassed} {
		is.Equal(result.GateResults[i].Outcome, want)
	}
	is.Equal(result.GateResults[3].Output, result.Commit+"\n")
}

func TestMissionPassesWorkOnThroughATaskDoneByHand(t *testing.T) {
	t.Parallel()
	s, approve, ship := newStation(t), job("approve", ""), job("ship", "true", "test -e built")
	approve.DependsOn, ship.DependsOn = []string{"build"}, []string{"approve"}
	mission := s.importMission(coord.MissionFile{Title: "Approval", MaxAttempts: 1, Tasks: []macp.Task{job("build", "touch built"), approve, ship}})
	s.must("mosaic worker run dev-1 --once; mosaic brain task update " + mission + ".approve --status completed; mosaic worker run dev-1 --once")
	is.New(t).Equal(s.task(mission+".ship").Status, macp.Completed)
}

func TestMissionWorkerLetsGo(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	s.exits(2, []string{"dev-1"}, "mosaic worker run dev-2")
	s.exits(2, []string{"--checkout"}, "mosaic worker run dev-1 --checkout work")
	mission := s.importMission(coord.MissionFile{Title: "Long", Tasks: []macp.Task{job("a", "sleep 600")}})
	running := "mosaic coord event list --limit 1 | grep task.started"

	worker := s.command("exec mosaic worker run dev-1")
	is.NoErr(worker.Start())
	s.await(running)
	is.NoErr(worker.Process.Signal(syscall.SIGTERM))
	is.NoErr(worker.Wait())
	task := s.task(mission + ".a")
	is.True(task.State == "ready" && task.Failures == 0) // at once, and not when the lease runs out

	worker = s.command("exec mosaic worker run dev-1 --term 2s --once")
	is.NoErr(worker.Start())
	s.await(running)
	s.must("mosaic coord mission cancel " + mission)
	is.NoErr(worker.Wait()) // it has ended the sleep
}
