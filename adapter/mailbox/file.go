package mailbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"github.com/mosaicstack/mosaic/adapter/internal/disk"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// formatVersion is the version of every file that this package writes.
const formatVersion = 1

type versioned[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Save replaces the file at path with v, atomically and durably. It is for a transport's
// own state, such as a cursor.
func Save[T any](path string, v T) error {
	data, err := json.Marshal(versioned[T]{formatVersion, v}, capability.OutputOptions)
	if err == nil {
		err = ensure(filepath.Dir(path))
	}
	if err == nil {
		err = renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path)))
	}
	return Verdict(err)
}

// ensure makes a missing folder, durably. One that is there costs no sync.
func ensure(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	return disk.MakeDir(dir)
}

// Load reads what Save wrote. Its errors never repeat the content.
func Load[T any](path string, v *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file versioned[T]
	if err := json.Unmarshal(data, &file); err != nil || file.Version != formatVersion {
		return fmt.Errorf("%s is damaged, or a newer mosaic wrote it", path)
	}
	*v = file.Data
	return nil
}

// Names returns the entries of a folder, unsorted and without hidden ones. A missing
// folder has none.
func Names(dir string) (visible []string, err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, Verdict(unlessMissing(err))
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	for _, name := range names {
		if name[0] != '.' {
			visible = append(visible, name)
		}
	}
	return visible, Verdict(err)
}

// Verdict classifies a failure of the local disk. It passes nil through.
func Verdict(err error) error {
	if envelope.StatusOf(err) != "" {
		return err
	}
	return envelope.Unavailable.New("mailbox.unavailable", "the local mailbox cannot be used: %w; check its owner, mode and free space", err).Retry()
}

func write[T any](path string, v T, durable bool) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = json.MarshalWrite(f, versioned[T]{formatVersion, v}, capability.OutputOptions); err == nil && durable {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}
