//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
)

// Each real harness gets its brief, and does a task as a scripted model tells it to.
func TestMissionRunsEachHarness(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	// The station's user cannot enter the home in which the harnesses are installed.
	is.NoErr(exec.CommandContext(t.Context(), "sh", "-c", `cp -al "$0" "$1" || cp -aT "$0" "$1"`, harnessDir(t), s.dir+"/agents").Run())
	s.env = append(append(s.env, "PATH="+s.dir+"/bin:"+s.dir+"/agents/bin:/usr/bin:/bin", "OPENSSL_CONF=/dev/null"), offline...)
	const work = "touch done.txt"
	for _, h := range []struct {
		name, api, path string
		call            toolCall
		args            []string
	}{
		{"claude", "anthropic", "", toolCall{name: "Bash", arguments: `{"command": "` + work + `"}`}, nil},
		{"pi", "anthropic", "", toolCall{name: "bash", arguments: `{"command": "` + work + `"}`}, nil},
		{"codex", "openai", "/v1", toolCall{name: "exec_command", arguments: `{"cmd": "` + work + `"}`}, append([]string{"--model", "m"}, codexOffline...)},
	} {
		model := newScriptedModel(t, turn{h.call})
		s.must("echo scripted-model-key | mosaic secret provider set model-" + h.api + " --url " + model.URL + h.path + " --input -")
		task := job("a", "", "test -e done.txt")
		task.Runtime, task.Description = h.name, "BRIEF-CANARY"
		mission := s.importMission(coord.MissionFile{Title: h.name, MaxAttempts: 1, Tasks: []macp.Task{task}})
		s.exits(0, nil, "mosaic worker run dev-1 --once --env "+strings.Join(offline, " --env ")+` -- "$@"`, h.args...)
		s.must("mosaic brain task view "+mission+".a", "files changed  done.txt", "completed")
		model.expect(t, 0, "BRIEF-CANARY", "test -e done.txt")
	}
}
