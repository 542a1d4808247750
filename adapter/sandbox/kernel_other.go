//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

var errNotLinux = errors.New("this system is not Linux")

func memoryFile(string) (*os.File, error) { return nil, errNotLinux }

func socketPair() (ours, theirs *os.File, err error) { return nil, nil, errNotLinux }

func shedInheritance() error { return errNotLinux }
