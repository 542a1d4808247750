package fileledger

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/internal/disk"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// note adds the key's state to a request's index. Its shared lock keeps trim away.
func (c *claim) note(digest string, state operation.State) (err error) {
	var index *os.File
	for index == nil {
		if index, err = tryLock(filepath.Join(c.dir, digest+requestSuffix), syscall.LOCK_SH); err != nil {
			return err
		}
	}
	defer index.Close()
	if err = appendLine(index, fmt.Sprintf("%s %s.", filepath.Base(c.file.Name()), state)); err != nil || state != operation.Pending {
		return err
	}
	// In turn: syncs at once would hold every thread that the handler's read could start on.
	return errors.Join(index.Sync(), c.file.Sync(), disk.SyncDir(c.dir))
}

// trim cuts from the end of a request's index the lines of keys that have no file, and removes
// an index that has no others. A key has its file before its first line, and no line moves, so
// neither a reader nor a crash can lose one that counts. An index in use is left to its user.
func trim(dir, digest string) error {
	index, err := tryLock(filepath.Join(dir, digest+requestSuffix), syscall.LOCK_EX|syscall.LOCK_NB)
	if index == nil {
		return err
	}
	defer index.Close()
	data, err := io.ReadAll(index)
	if err != nil {
		return err
	}
	for kept := string(data); kept != ""; {
		start := strings.LastIndexByte(strings.TrimRight(kept, "\n"), '\n')
		file, _, _ := strings.Cut(kept[start+1:], " ")
		if _, err := os.Stat(filepath.Join(dir, file)); !errors.Is(err, fs.ErrNotExist) {
			return index.Truncate(int64(len(kept)))
		}
		kept = kept[:max(start, 0)]
	}
	return os.Remove(index.Name())
}
