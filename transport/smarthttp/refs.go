package smarthttp

import (
	"io"
	"strings"

	"github.com/mosaicstack/mosaic/capability/transfer"
)

// Version2 is the Git-Protocol under which a server takes [ListRefs].
const Version2 = "version=2"

// SHA256 is the capability of a repository whose objects are not named by SHA-1.
const SHA256 = "object-format=sha256"

// ListRefs returns the request for the refs that start with prefix.
func ListRefs(prefix string, capabilities ...string) []byte {
	out := appendPacket(nil, "command=ls-refs\n")
	for _, capability := range capabilities {
		out = appendPacket(out, capability+"\n")
	}
	out = append(out, delimiter...)
	for _, argument := range []string{"symrefs", "unborn", "ref-prefix " + prefix} {
		out = appendPacket(out, argument+"\n")
	}
	return append(out, flush...)
}

// ReadRef picks one name from the reply to [ListRefs]. If it is absent, the result is zero.
func ReadRef(r io.Reader, name string) (ref transfer.Ref, err error) {
	err = eachPacket(r, func(line string) error {
		words := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if len(words) < 2 || words[0] != "unborn" && !transfer.ValidSHA(words[0]) {
			return ErrMalformed
		}
		if words[1] != name {
			return nil
		}
		ref.SHA = strings.TrimPrefix(words[0], "unborn")
		for _, attribute := range words[2:] {
			if target, ok := strings.CutPrefix(attribute, "symref-target:"); ok {
				ref.Target = target
			}
		}
		return nil
	})
	return ref, err
}
