package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// keyName names the master key, in the state folder and among systemd's credentials.
const keyName = "mosaicd.key"

// State is the absolute path of mosaicd's folder.
type State string

// OperatorSocket returns the path of the operators' socket.
func (s State) OperatorSocket() string { return registry.OperatorSocket(string(s)) }

// SeatSocket returns the path of a seat's socket, which is alone in its folder.
func (s State) SeatSocket(seat string) string { return registry.SeatSocket(string(s), seat) }

// Database returns the path of the SQLite database.
func (s State) Database() string { return s.path("mosaicd.db") }

// retired is where the SQLite database goes once it has been moved to PostgreSQL.
func (s State) retired() string { return s.Database() + ".moved" }

func (s State) retire() error { return os.Rename(s.Database(), s.retired()) }

// KeyFile returns where the master key is unless it is given from elsewhere.
func (s State) KeyFile() string { return s.path(keyName) }

func (s State) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

func stateAt(dir string) (State, error) {
	if dir == "" {
		return "", errors.New("--state is missing; name the folder that holds mosaicd's data")
	}
	abs, err := filepath.Abs(dir)
	return State(abs), err
}

// lock makes the folder and takes sole use of it, until the file is closed or the
// process ends. Others may pass through the folder to a socket, but read nothing in it.
func (s State) lock() (*os.File, error) {
	if err := socket.MakeDir(string(s)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(s.path("mosaicd.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("another mosaicd is using %s; stop it, or choose another folder", s)
	}
	return file, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// keys loads the master key: from the given file, else from systemd's credentials, else
// from the folder. A key is made only beside a new database, since any other would open nothing.
func (s State) keys(file string, host registry.Host, used bool) (keyring.Keyring, string, error) {
	if dir := host.Getenv("CREDENTIALS_DIRECTORY"); dir != "" && exists(filepath.Join(dir, keyName)) {
		file = cmp.Or(file, filepath.Join(dir, keyName))
	}
	if file == "" && !exists(s.KeyFile()) {
		if used {
			return keyring.Keyring{}, "", fmt.Errorf("%s has a database but no key; put %s there, or pass --key-file", s, keyName)
		}
		if err := keyring.Generate(s.KeyFile()); err != nil {
			return keyring.Keyring{}, "", err
		}
	}
	file = cmp.Or(file, s.KeyFile())
	keys, err := keyring.Load(file)
	return keys, file, err
}
