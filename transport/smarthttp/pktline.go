// Package smarthttp reads and writes the parts of git's wire protocol that a broker must
// understand: the commands of a push, its report, and the lookup of a ref. It never looks
// into a pack. See gitprotocol-pack(5) and gitprotocol-v2(5).
package smarthttp

import (
	"errors"
	"fmt"
	"io"
	"strconv"
)

// The services, as they appear in URLs and content types.
const (
	UploadPack  = "git-upload-pack"
	ReceivePack = "git-receive-pack"
)

const (
	flush      = "0000"
	delimiter  = "0001"
	headerSize = 4
	maxPacket  = 65520
)

// ErrMalformed says that a message does not follow the protocol.
var ErrMalformed = errors.New("it does not follow git's protocol")

// ContentType returns the type of a service's "request", "result" or "advertisement".
func ContentType(service, message string) string { return "application/x-" + service + "-" + message }

func appendPacket(to []byte, payload string) []byte {
	return fmt.Appendf(to, "%04x%s", headerSize+len(payload), payload)
}

// Error returns the packet with which a server gives up. Git prints its message.
func Error(message string) []byte { return appendPacket(nil, "ERR "+message) }

// eachPacket calls visit with each packet up to a flush, and reads not a byte further.
func eachPacket(r io.Reader, visit func(payload string) error) error {
	for {
		var header [headerSize]byte
		if _, err := io.ReadFull(r, header[:]); err != nil {
			return ErrMalformed
		}
		if string(header[:]) == flush {
			return nil
		}
		size, err := strconv.ParseUint(string(header[:]), 16, 16)
		if err != nil || size < headerSize || size > maxPacket {
			return ErrMalformed
		}
		payload := make([]byte, size-headerSize)
		if _, err := io.ReadFull(r, payload); err != nil {
			return ErrMalformed
		}
		if err := visit(string(payload)); err != nil {
			return err
		}
	}
}
