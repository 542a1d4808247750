package legacy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// recordVersion is the version of every record's format.
const recordVersion = 1

// records is a folder with one JSON file for each key.
type records[T any] struct {
	disk disk.Disk
	dir  string
}

func (r records[T]) path(key string) string {
	return filepath.Join(r.dir, strings.TrimPrefix(envelope.Digest(key), "sha256:")[:32]+".json")
}

func (r records[T]) put(key string, record T) error {
	data, err := json.Marshal(record, capability.OutputOptions)
	if err != nil {
		return err
	}
	return disk.Verdict(r.disk.Write(r.path(key), data, 0o600))
}

func (r records[T]) read(path string) (record T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return record, err
	}
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(data, &header) != nil || header.Version != recordVersion || json.Unmarshal(data, &record) != nil {
		return record, envelope.Failed.New("record.unreadable", "%s is damaged, or is from a newer mosaic; use that version, or move the file away", path)
	}
	return record, nil
}

func (r records[T]) all() (all []T, err error) {
	entries, err := os.ReadDir(r.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" && err == nil {
			var record T
			record, err = r.read(filepath.Join(r.dir, entry.Name()))
			all = append(all, record)
		}
	}
	return all, err
}
