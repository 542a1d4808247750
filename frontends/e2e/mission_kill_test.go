//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// fiftyTasks is a random graph in which a task needs its dependencies' files, and every
// fourth one fails its gate at the first attempt.
func fiftyTasks(random *rand.Rand) (tasks []macp.Task) {
	for i := range 50 {
		name := fmt.Sprint("t", i)
		t := job(name, "sleep 0.1; echo $MOSAIC_ATTEMPT > "+name, "test -s "+name)
		for _, earlier := range random.Perm(i)[:min(i/4, random.IntN(3))] {
			t.DependsOn = append(t.DependsOn, tasks[earlier].ID)
			t.Command = "test -s " + tasks[earlier].ID + " || exit 9; " + t.Command
		}
		if i%4 == 0 {
			t.QualityGates = append(t.QualityGates, macp.Gate{Command: `test "$(cat ` + name + `)" -gt 1`})
		}
		tasks = append(tasks, t)
	}
	return tasks
}

func TestMissionSurvivesRandomKills(t *testing.T) {
	t.Parallel()
	s := newStation(t)
	s.runFifty(func(int) string { return "" }, func() { kill(s.daemon); s.startDaemon() })
}

// Half of the workers use a second replica. Each replica and the database are killed in turn.
func TestMissionSurvivesOnReplicas(t *testing.T) {
	t.Parallel()
	database := migratedPostgres(t)
	s := newStation(t, "--database", database.URL)
	s.must(`mkdir -p away/.config; cp -r .config/mosaic away/.config; sed -i "s|~/state|$HOME/state2|" away/.config/mosaic/topology.json`)
	var second *exec.Cmd
	startSecond := func() {
		second = s.command(`exec mosaicd serve --state state2 --listen off --key-file state/mosaicd.key "$@"`, s.flags...)
		is.New(t).NoErr(second.Start())
		s.await("HOME=$HOME/away mosaic identity whoami")
	}
	startSecond()
	t.Cleanup(func() { kill(second) })
	disasters := 0
	s.runFifty(func(worker int) string { return []string{"", "export HOME=$HOME/away; "}[worker%2] }, func() {
		switch disasters++; disasters % 3 {
		case 0:
			kill(s.daemon)
			s.startDaemon()
		case 1:
			kill(second)
			startSecond()
		default:
			is.New(t).NoErr(database.Crash(t.Context()))
			s.await("mosaic identity whoami")
		}
	})
	is.New(t).True(disasters >= 3)
	s.must("mosaic audit trail verify")
}

func kill(cmd *exec.Cmd) { _, _ = cmd.Process.Kill(), cmd.Wait() }

// runFifty runs the mission on four workers, each in its own environment, which are killed at
// random. Every third time, a disaster strikes instead.
func (s *station) runFifty(environment func(worker int) string, disaster func()) {
	t := s.t
	is, seed := is.New(t), rand.Uint64()
	s.must("git init -q --bare -b main work.git; git -C work.git update-ref HEAD $(git -C work.git -c user.name=t -c user.email=t@example.test commit-tree -m Start $(git -C work.git mktree </dev/null))")
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	tasks := fiftyTasks(random)
	mission := s.importMission(coord.MissionFile{Title: "Fifty", RetryDelaySeconds: 1, Tasks: tasks})

	workers := make([]*exec.Cmd, 4)
	start := func(i int) {
		workers[i] = s.command(fmt.Sprintf("%sexec mosaic worker run w%d --term 3s --checkout work.git", environment(i), i))
		is.NoErr(workers[i].Start())
	}
	for i := range workers {
		s.must(fmt.Sprintf("mosaic identity seat create w%d --lane implementer", i))
		start(i)
		t.Cleanup(func() { kill(workers[i]) })
	}
	var board coord.Board
	kills := 0
	for done, moved := 0, time.Now(); board.Status != brain.Completed; kills++ {
		time.Sleep(time.Duration(200+random.IntN(800)) * time.Millisecond)
		if i := random.IntN(len(workers)); kills%3 == 2 {
			disaster()
		} else {
			kill(workers[i])
			start(i)
		}
		if board = stationData[coord.Board](s, "coord mission view "+mission); board.Progress.Completed > done {
			done, moved = board.Progress.Completed, time.Now()
		}
		if board.Status == brain.Stalled || time.Since(moved) > time.Minute {
			t.Fatal(board.Text())
		}
	}

	events := stationData[capability.List[brain.Event]](s, "coord event list --all --mission "+mission).Items
	losses := checkStories(t, tasks, events)
	t.Logf("%d kills, %d leases lost, %d events", kills, losses, len(events))
	is.True(kills >= 3 && losses > 0) // or nothing was put to the test
	for _, card := range board.Tasks {
		s.must(fmt.Sprintf(`git -C work.git show %s:%s; git -C work.git rev-parse %[1]s`, card.Branch, card.Key), card.GateResults[0].Commit)
	}
}

// follows lists what may come next in a task's story. A lease can be lost at any point of an attempt.
var follows = map[macp.EventType][]macp.EventType{
	"":                      {macp.TaskAssigned},
	macp.TaskAssigned:       {macp.TaskStarted, macp.TaskRetryScheduled},
	macp.TaskStarted:        {macp.TaskGated, macp.TaskRetryScheduled},
	macp.TaskGated:          {macp.CheckStarted, macp.TaskRetryScheduled},
	macp.CheckStarted:       {macp.CheckPassed, macp.CheckFailed, macp.TaskRetryScheduled},
	macp.CheckPassed:        {macp.CheckStarted, macp.TaskCompleted, macp.TaskRetryScheduled},
	macp.CheckFailed:        {macp.TaskFailed, macp.TaskRetryScheduled},
	macp.TaskFailed:         {macp.TaskRetryScheduled},
	macp.TaskRetryScheduled: {macp.TaskAssigned},
}

// checkStories replays the events, and returns how many leases were lost.
func checkStories(t *testing.T, tasks []macp.Task, events []brain.Event) (losses int) {
	last, passes, failures := map[string]macp.EventType{}, map[string]int{}, map[string]int{}
	for n, e := range events {
		key := brain.Key(e.Mission, e.TaskID)
		task := tasks[slices.IndexFunc(tasks, func(t macp.Task) bool { return t.ID == key })]
		if !slices.Contains(follows[last[key]], e.Type) || e.Sequence != int64(n+1) {
			t.Fatalf("event %d: in %s, %s (%s) follows %s", e.Sequence, key, e.Type, e.Message, last[key])
		}
		switch last[key] = e.Type; e.Type {
		case macp.TaskAssigned:
			if passes[key] = 0; slices.ContainsFunc(task.DependsOn, func(d string) bool { return last[d] != macp.TaskCompleted }) {
				t.Fatalf("%s was assigned before its dependencies had completed", key)
			}
		case macp.CheckPassed:
			passes[key]++
		case macp.TaskFailed:
			failures[key]++
		default:
			losses += strings.Count(e.Message, "the lease ran out")
		}
	}
	for _, task := range tasks {
		if gates := len(task.QualityGates); last[task.ID] != macp.TaskCompleted || passes[task.ID] != gates || failures[task.ID] != gates-1 {
			t.Errorf("%s ends with %s, after %d failures and with %d of %d gates passed", task.ID, last[task.ID], failures[task.ID], passes[task.ID], gates)
		}
	}
	return losses
}
