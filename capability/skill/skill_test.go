package skill_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/skilldir"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/skill"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

// home has the given skills, and an empty skill folder where the registry says.
func home(t *testing.T, skills ...string) (*mosaictest.Harness, skilldir.Folders) {
	h := mosaictest.New(t)
	h.WriteFile(h.Host.ConfigPath(), `{"harnessConfig": {"claude": {"configDir": "~/elsewhere"}}}`)
	f := skilldir.Folders{Root: h.Host.SkillsDir(), Dir: filepath.Join(h.Host.Home, "elsewhere/skills")}
	is.New(t).NoErr(os.MkdirAll(f.Dir, 0o700))
	for _, name := range skills {
		h.WriteFile(filepath.Join(f.Root, name, "SKILL.md"), name)
	}
	return h, f
}

// look describes what has a name: a link's target, a file's text, or a folder.
func look(path string) string {
	if target, err := os.Readlink(path); err == nil {
		return "link to " + target
	}
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return ""
	}
	return "holds " + string(text)
}

func TestSyncChangesOnlyItsOwnLinks(t *testing.T) {
	is := is.New(t)
	h, f := home(t, "new", "file", "folder", "foreign", "lost", "misdirected", "dangling", "escaping", "bad\x1b[2Jname", "Synced", ".git")
	at := func(name string) string { return filepath.Join(f.Dir, name) }
	h.WriteFile(at("file"), "mine")
	h.WriteFile(at("folder/SKILL.md"), "mine")
	is.NoErr(os.Symlink(h.Dir, f.Root+"/exit"))
	for name, target := range map[string]string{
		"foreign": h.Dir, "lost": f.Root + "-other/lost", "misdirected": f.Root + "/new", "escaping": f.Root + "/exit", "alias": f.Root + "/new",
		"dangling": "../../.config/mosaic/skills/old", "gone": f.Root + "/gone",
	} {
		is.NoErr(os.Symlink(target, at(name)))
	}
	kept := map[string]string{}
	for _, name := range []string{"file", "folder", "foreign", "lost", "misdirected", "escaping", "alias"} {
		kept[name] = look(at(name))
	}

	res, err := skill.Sync.Call(t.Context(), h, capability.None{})
	is.NoErr(err)
	is.Equal(len(res.Diagnostics), 8) // six conflicts and two bad names
	for _, d := range res.Diagnostics {
		is.True(d.Code == "skill.conflict" && !strings.Contains(d.Message, "\x1b"))
	}
	is.Equal(look(at("new")), "link to "+f.Root+"/new")
	is.Equal(look(at("dangling")), "link to "+f.Root+"/dangling")
	is.Equal(look(at("gone"))+look(at("Synced"))+look(at(".git"))+look(at("exit")), "")

	for name, was := range kept {
		is.Equal(look(at(name)), was)
		_, err := skill.Unregister.Call(t.Context(), h, skill.NameInput{Name: name})
		if name == "misdirected" || name == "alias" { // these lead into the root
			is.True(err == nil && look(at(name)) == "")
		} else {
			is.True(envelope.StatusOf(err) == envelope.Failed && look(at(name)) == was)
		}
	}
}

func TestABadNameTouchesNothing(t *testing.T) {
	is := is.New(t)
	h, f := home(t, "a")
	for _, name := range []string{"a/b", `a\b`, "..", "a..b", "/a", "-a", ".a", "a b", "a\n", "a\x00", "é", "SYNCED", strings.Repeat("a", 256)} {
		for _, c := range []capability.Capability[skill.NameInput, skill.Skill]{skill.Register, skill.Unregister} {
			_, err := c.Call(t.Context(), h, skill.NameInput{Name: name})
			is.Equal(envelope.CodeOf(err), "input.invalid")
		}
	}
	is.Equal(look(h.Host.StateDir())+look(f.Dir+"/a"), "") // not even the ledger
}

func TestAMistypedNameIsRefused(t *testing.T) {
	h, _ := home(t, "deploy")
	for _, c := range []capability.Capability[skill.NameInput, skill.Skill]{skill.Register, skill.Unregister} {
		_, err := c.Call(t.Context(), h, skill.NameInput{Name: "depoly"})
		is.New(t).True(envelope.CodeOf(err) == "skill.unknown" && strings.Contains(err.Error(), `did you mean "deploy"?`))
	}
}

func TestAFolderWithNoSkillFileIsLinkedWithANote(t *testing.T) {
	is := is.New(t)
	h, f := home(t, "whole")
	h.WriteFile(f.Root+"/bare/README.md", "notes")
	for _, name := range []string{"bare", "whole"} {
		res, err := skill.Register.Call(t.Context(), h, skill.NameInput{Name: name})
		is.NoErr(err)
		is.Equal(res.Has("skill.incomplete"), name == "bare")
		is.Equal(look(f.Dir+"/"+name), "link to "+f.Root+"/"+name)
	}
	res, err := skill.Sync.Call(t.Context(), h, capability.None{})
	is.True(err == nil && res.Has("skill.incomplete"))
}

// racing changes the folder just after a survey.
type racing struct {
	skilldir.Folders
	change func()
}

func (r racing) Survey() (skill.Survey, error) {
	defer r.change()
	return r.Folders.Survey()
}

func TestWhatAppearsAfterTheCheckStays(t *testing.T) {
	intruders := map[string]func(path string) error{
		"file":   func(path string) error { return os.WriteFile(path, []byte("mine"), 0o600) },
		"folder": func(path string) error { return os.Mkdir(path, 0o700) },
		"link":   func(path string) error { return os.Symlink("/nowhere", path) },
	}
	for kind, intrude := range intruders {
		for _, before := range []string{"", "a", "gone"} {
			t.Run(kind+" over "+before, func(t *testing.T) {
				is := is.New(t)
				_, f := home(t, "a")
				path, c, want := f.Dir+"/a", skill.Register, ""
				if before != "" {
					is.NoErr(os.Symlink(f.Root+"/"+before, path))
				}
				if before == "a" {
					c = skill.Unregister
				}
				h := mosaictest.New(t, mosaictest.WithPorts(capability.Supply(racing{f, sync.OnceFunc(func() {
					_ = os.Remove(path)
					is.NoErr(intrude(path))
					want = look(path)
				})})))
				_, err := c.Call(t.Context(), h, skill.NameInput{Name: "a"})
				is.Equal(envelope.CodeOf(err), "skill.conflict")
				left, _ := os.ReadDir(f.Dir)
				is.True(len(left) == 1 && look(path) == want)
			})
		}
	}
}
