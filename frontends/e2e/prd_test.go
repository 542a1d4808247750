//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func TestPRDAsksItsQuestions(t *testing.T) {
	t.Parallel()
	s := shell{Harness: mosaictest.New(t), t: t}
	c := s.console("bash --norc")
	c.typeUntil("mosaic prd init\r", "What are you building")
	c.typeUntil("Invoice export\r", "What problem")
	c.typeUntil("Invoices are retyped\r", "Who has")
	c.typeUntil("\r", "Its goals")
	c.typeUntil("No retyping; no errors\r", "will not do")
	c.typeUntil("\r", "Its requirements")
	c.typeUntil("CSV: it opens; PDF: it prints\r", "mosaic prd plan")
	is.New(t).Equal(dataOf[prd.Checked](t, s.call("prd", "validate")).Requirements, 2)
}

func TestPRDPlansAMissionThatRuns(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newStation(t)
	s.must(`mosaic prd init --title Greeting --problem 'Nobody is greeted' --goal 'All are' --requirement 'Write it: it greets'
		mkdir .mosaic; echo '{"schemaVersion": 1, "rails": [{"name": "lint", "gate": "sh -n greet.sh"}]}' > .mosaic/rails.json
		mosaic prd plan`)
	s.exits(0, nil, `printf %s "$1" | tr "'" '\140' >> docs/PRD.md`, `- Command: 'echo echo hello > greet.sh'
### R2: Run it
- Depends on: R1
- Command: 'sh greet.sh > out.txt'
- Check: 'grep hello out.txt'
`)
	s.must("mosaic prd plan --force")
	mission := stationData[brain.Mission](s, "coord mission import --input mission.json").ID
	is.Equal(stationData[prd.Progress](s, "prd status --mission "+mission).Requirements[1].State, "blocked")
	s.must("mosaic worker run dev-1 --exit-when-idle 200ms")
	is.Equal(stationData[prd.Progress](s, "prd status --mission "+mission).State, "done")
	is.Equal(len(s.task(mission+".R2").Result.GateResults), 2) // its check and the rail
}

// newProject returns a shell in a checkout whose origin is empty, with the usual tools of three languages.
func newProject(t *testing.T) shell {
	tools := filepath.Join(os.Getenv("MOSAIC_TOOLS"), "rails")
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	is.New(t).NoErr(err)
	s := shell{Harness: mosaictest.New(t), t: t}.with("TOOLS="+tools, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local")
	s.sh(0, `git config --global user.name Ada; git config --global user.email ada@example.test
		git init -q -b main; git init -q --bare ~/origin.git; git remote add origin ~/origin.git`)
	return s
}

// sh runs a script, which must end with code and print each of the words.
func (s shell) sh(code int, script string, words ...string) {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = s.Dir, slices.Concat(s.Host.Environ, s.env)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(string(out), word) }) {
		s.t.Fatalf("%s\nwant exit %d and %q, got %s:\n%s", script, code, words, cmd.ProcessState, out)
	}
}

func TestRailsCatchEachKindOfFault(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]struct {
		setup, file string
		// faults holds a line for the file, by the rail that must refuse it.
		faults map[string]string
	}{
		"go": {
			`printf 'module example.test/sum\n\ngo 1.22\n' > go.mod; mkdir testdata; echo broken > testdata/x.go
			printf 'package sum\n\nvar One = 1\n' > sum.go
			printf 'package sum\n\nimport "testing"\n\nfunc TestOne(t *testing.T) {\n\tif One != 1 {\n\t\tt.Fail()\n\t}\n}\n' > sum_test.go`, "sum.go",
			map[string]string{"format": "var  x = 1", "lint": "func f() { One = One }", "type": "var s string = 1", "test": "func init() { One = 2 }"},
		},
		"node": {
			`printf '{\n  "type": "module"\n}\n' > package.json; ln -s "$TOOLS/node_modules" .; echo node_modules > .gitignore; echo 'export let one = 1;' > sum.js
			printf 'import assert from "node:assert";\nimport { one } from "./sum.js";\nassert.equal(one, 1);\n' > sum.test.js`, "sum.js",
			map[string]string{"format": "export  let x = 1", "lint": "debugger;", "type": "one.trim();", "test": "one = 2;"},
		},
		"python": {
			`touch pyproject.toml; ln -s "$TOOLS/python" .venv; printf '.venv\n__pycache__\n' > .gitignore; echo 'ONE = 1' > total.py
			printf 'from total import ONE\n\n\ndef test_one():\n    assert ONE == 1\n' > test_total.py`, "total.py",
			map[string]string{"format": "X  = 1", "lint": "print(unknown)", "type": "S: str = 1", "test": "ONE = 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newProject(t)
			s.sh(0, p.setup+"\nmosaic rails init; git add -A; git commit -qm Start; touch untracked; git push origin main")
			for rail, fault := range p.faults {
				s.sh(4, "git checkout -q .; echo '"+fault+"' >> "+p.file+"; mosaic rails check --only "+rail, "failed", "did not pass: "+rail)
			}
			s.sh(1, "git commit -qam Fault; git push origin main", "rails did not pass")
			s.sh(0, `test "$(git rev-parse HEAD~)" = "$(git -C ~/origin.git rev-parse main)"`)
		})
	}
}

// railed commits one rail, which fails if a file named fault exists or git's variables reach it.
const railed = `mkdir .mosaic; echo '{"schemaVersion": 1, "rails": [{"name": "test", "gate": "test ! -e fault && test -z \"$GIT_DIR\""}]}' > .mosaic/rails.json
	git add -A; git commit -qm Start; fault() { touch fault; git add fault; git commit -qm Fault; }
	`

func TestRailsJudgeWhatIsPushed(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.sh(0, railed+"mosaic rails init; git checkout -qb bad; fault; git checkout -q main; touch fault; git push origin main; git push origin main; rm fault")
	s.sh(1, "git push origin bad", "did not pass: test")
	s.sh(1, "git checkout -q bad; rm fault; git push origin bad", "did not pass: test")
	s.sh(0, "git push --no-verify origin bad; git push origin :bad")
	s.sh(0, "git checkout -qf main; git push origin $(git commit-tree -m Pages $(git mktree </dev/null)):refs/heads/pages", "was not checked")
	s.sh(1, "git worktree add -q ~/second -b second; cd ~/second; git push origin second; git merge -q bad; git push origin second", "[new branch]", "did not pass")
	expect(t, s.call("rails", "check", "--commit", "no-such"), envelope.Invalid)
}

func TestRailsDoNotPassWhatAnEarlierRailMended(t *testing.T) {
	t.Parallel()
	newProject(t).sh(1, `mkdir .mosaic; echo bad > code
		echo '{"schemaVersion": 1, "rails": [{"name": "fix", "gate": "echo good > code"}, {"name": "test", "gate": "grep good code"}]}' > .mosaic/rails.json
		git add -A; git commit -qm Start; mosaic rails init; git push origin main`, "did not judge the commit", "did not pass: test")
}

func TestRailsLeaveOtherHooksAlone(t *testing.T) {
	t.Parallel()
	const theirs = `printf '#!/bin/sh\necho "theirs: $1 $(cat)"; test ! -e ~/veto\n' > ~/theirs; chmod +x ~/theirs; `
	for name, c := range map[string]struct {
		script string
		words  []string
	}{
		"existing": {theirs + `cp ~/theirs .git/hooks/pre-push; mosaic rails init; cmp ~/theirs .git/hooks/pre-push
			mosaic rails init --chain; mosaic rails init --chain; touch ~/veto; git push origin main && exit 9; rm ~/veto`, []string{"exists already", "theirs: origin refs/heads/main"}},
		"named by $0": {`mkdir .husky; echo 'sh "$0.real"' > .husky/pre-push; chmod +x .husky/pre-push; git config core.hooksPath .husky
			mosaic rails init --chain && exit 9; echo 'mosaic rails check --commit HEAD || exit' > .husky/pre-push.real`, []string{"was not renamed"}},
		"hooksPath": {"git config core.hooksPath .githooks; mkdir sub; (cd sub; mosaic rails init)", []string{".githooks/pre-push"}},
		"global": {`mkdir ~/hooks; git config --global core.hooksPath ~/hooks; mosaic rails init; rmdir ~/hooks
			git config --global --unset core.hooksPath; mosaic rails init`, []string{"outside this repository"}},
		"from a worktree": {"git worktree add -q ~/second; (cd ~/second; mosaic rails init)", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newProject(t).sh(1, railed+c.script+"\ngit push origin main; fault; git push origin main", append(c.words, "[new branch]", "did not pass: test")...)
		})
	}
}
