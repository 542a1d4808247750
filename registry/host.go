// Package registry resolves where things are: config.json (schema v1), the topology
// file, and every default path. It grants nothing and holds no secret.
package registry

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// maxFileSize bounds every configuration and credential file.
const maxFileSize = 1 << 20

// SystemTopologyPath is the topology file that, if present, hides the user's.
const SystemTopologyPath = "/etc/mosaic/topology.json"

// Host is the machine as mosaic sees it. Tests inject one to run under any home.
type Host struct {
	// Home is the absolute path of the home directory.
	Home string
	// Environ holds the environment as KEY=value. The last entry for a key wins.
	Environ []string
	// FS is the file system, from its root.
	FS fs.FS
}

// ThisHost returns the running process's host.
func ThisHost() Host { return HostFrom(os.Environ()) }

// HostFrom returns the real file system as seen with the given environment.
func HostFrom(environ []string) Host {
	h := Host{Environ: environ, FS: os.DirFS("/")}
	h.Home, _ = h.LookupEnv("HOME")
	return h
}

// LookupEnv returns a variable and whether it is set.
func (h Host) LookupEnv(name string) (value string, set bool) {
	for _, entry := range h.Environ {
		if key, v, _ := strings.Cut(entry, "="); key == name {
			value, set = v, true
		}
	}
	return value, set
}

// Getenv returns a variable, or "" if it is not set.
func (h Host) Getenv(name string) string {
	value, _ := h.LookupEnv(name)
	return value
}

// ConfigDir returns ~/.config/mosaic.
func (h Host) ConfigDir() string { return path.Join(h.Home, ".config/mosaic") }

// ConfigPath returns the one place where the registry may be.
func (h Host) ConfigPath() string { return path.Join(h.ConfigDir(), "config.json") }

// UserTopologyPath returns the topology file for a person's own machine.
func (h Host) UserTopologyPath() string { return path.Join(h.ConfigDir(), "topology.json") }

// CredentialsDir returns the folder of credential files.
func (h Host) CredentialsDir() string { return path.Join(h.ConfigDir(), "credentials") }

// CredentialPath returns the file for a credential such as "gitea-home".
func (h Host) CredentialPath(name string) string { return path.Join(h.CredentialsDir(), name+".env") }

// StateDir returns ~/.local/state/mosaic.
func (h Host) StateDir() string { return path.Join(h.Home, ".local/state/mosaic") }

// LedgerDir returns the folder of the local ledger.
func (h Host) LedgerDir() string { return path.Join(h.StateDir(), "ledger") }

// PendingDir returns the folder for keys whose reply from mosaicd is outstanding.
func (h Host) PendingDir() string { return path.Join(h.StateDir(), "pending") }

// WorkerDir returns the default folder for a worker's clones.
func (h Host) WorkerDir() string { return path.Join(h.Home, ".cache/mosaic/worker") }

// WorkerRepo returns the default repository for tasks that name none on a forge.
func (h Host) WorkerRepo() string { return path.Join(h.StateDir(), "work.git") }

// CheckHome refuses a home that would make every default path relative.
func (h Host) CheckHome() error {
	if !path.IsAbs(h.Home) {
		return envelope.Invalid.New("config.invalid", "HOME is not an absolute path; set it to your home directory").At("HOME")
	}
	return nil
}

// Stat describes the file at an absolute path.
func (h Host) Stat(name string) (fs.FileInfo, error) { return fs.Stat(h.FS, fsName(name)) }

// ReadFile returns the small file at an absolute path. A missing file is not an
// error, but any other failure is: configuration fails closed.
func (h Host) ReadFile(name string) (data []byte, found bool, err error) {
	f, err := h.FS.Open(fsName(name))
	if errors.Is(err, fs.ErrNotExist) {
		if _, linkErr := fs.Lstat(h.FS, fsName(name)); linkErr == nil {
			return nil, true, envelope.Invalid.New("config.unreadable", "%s is a link to a missing file; repair or remove it", name)
		}
		return nil, false, nil
	}
	if err == nil {
		defer f.Close()
		data, err = textfile.ReadAll(f, maxFileSize)
	}
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, true, envelope.Invalid.New("config.invalid", "%s is larger than 1 MiB; check that it is the right file", name)
	}
	if err != nil {
		return nil, true, envelope.Invalid.New("config.unreadable", "cannot read %s (%w); check its owner and mode", name, errors.Unwrap(err))
	}
	return data, true, nil
}

func fsName(absolute string) string { return strings.TrimPrefix(path.Clean(absolute), "/") }

// EnvName spells a name as part of a variable: "my-forge" becomes "MY_FORGE".
func EnvName(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }
