package agent

import (
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// SkillsVariable tells a launcher in a seat where the parcel's skills are.
const SkillsVariable = "MOSAIC_SEAT_SKILLS"

// Parcel is what a seat is shown so that a harness runs there: the harness's own files, and
// a temporary folder with the user's skills and documents, and with links to the programs.
type Parcel struct {
	// ReadOnly lists the paths to show.
	ReadOnly []string
	dir      string
	programs map[string]string
}

// NewParcel plans the parcel for the harness at path. It makes nothing.
func NewParcel(path string) *Parcel {
	p := &Parcel{dir: filepath.Join(os.TempDir(), "mosaic-launch-"+strings.ToLower(rand.Text()[:12])), programs: map[string]string{}}
	p.show(p.dir)
	file := p.program(path)
	if node, err := exec.LookPath("node"); err == nil && runsOnNode(file) {
		lib := filepath.Join(filepath.Dir(p.program(node)), "../lib")
		if shared, _ := filepath.Glob(filepath.Join(lib, "libnode.so*")); len(shared) > 0 {
			p.show(lib)
		}
	}
	return p
}

// program adds a program with, if npm installed it, the packages beside it. It returns its file.
func (p *Parcel) program(path string) string {
	file := Machine{}.Resolve(path)
	p.programs[filepath.Base(path)] = file
	if prefix, _, packaged := strings.Cut(file, "/node_modules/"); packaged {
		p.show(prefix + "/node_modules")
	} else {
		p.show(file)
	}
	return file
}

func (p *Parcel) show(path string) {
	if !strings.HasPrefix(path, "/usr/") { // which every seat has
		p.ReadOnly = append(p.ReadOnly, path)
	}
}

func runsOnNode(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 128))
	line, _, _ := strings.Cut(string(start), "\n")
	return strings.HasPrefix(line, "#!") && strings.Contains(line, "node")
}

// Bin returns the folder of the programs' links.
func (p *Parcel) Bin() string { return filepath.Join(p.dir, "bin") }

// Skills returns the folder of the skills.
func (p *Parcel) Skills() string { return filepath.Join(p.dir, "skills") }

// Pack makes the folder, with a copy of the skills in root and of the documents beside it.
// Call remove even after an error.
func (p *Parcel) Pack(root string) (remove func(), err error) {
	remove = func() {}
	if err = os.Mkdir(p.dir, 0o700); err == nil {
		remove = func() { _ = os.RemoveAll(p.dir) }
		err = os.Mkdir(p.Bin(), 0o700)
	}
	for name, file := range p.programs {
		if err == nil {
			err = os.Symlink(file, filepath.Join(p.Bin(), name))
		}
	}
	if err != nil {
		return remove, envelope.Unavailable.New("file.unwritable", "cannot prepare the seat (%w); check TMPDIR", err)
	}
	return remove, CopyKit(root, p.Skills())
}
