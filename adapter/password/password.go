// Package password hashes passwords with scrypt, in the form that BetterAuth stores.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"runtime/debug"
	"strings"

	"golang.org/x/crypto/scrypt"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// Scrypt implements account.Hasher.
type Scrypt struct {
	// Cost is scrypt's N. Only tests lower it.
	Cost int
}

// Standard takes 32 MiB and about a tenth of a second for each hash.
var Standard = Scrypt{Cost: 16384}

// running bounds the memory that a crowd of sign-ins can take.
var running = semaphore.NewWeighted(2)

// Hash returns "salt:key", both in hexadecimal.
func (s Scrypt) Hash(ctx context.Context, password redact.Secret) (string, error) {
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // never fails
	return s.derive(ctx, hex.EncodeToString(salt), password)
}

// Matches reports whether hash was made from password.
func (s Scrypt) Matches(ctx context.Context, hash string, password redact.Secret) (bool, error) {
	salt, _, _ := strings.Cut(hash, ":")
	derived, err := s.derive(ctx, salt, password)
	return err == nil && subtle.ConstantTimeCompare([]byte(derived), []byte(hash)) == 1, err
}

func (s Scrypt) derive(ctx context.Context, salt string, password redact.Secret) (string, error) {
	if running.Acquire(ctx, 1) != nil {
		return "", envelope.Unavailable.New("auth.busy", "too many people are signing in; try again in a moment").Retry()
	}
	defer running.Release(1)
	if s == Standard {
		defer debug.FreeOSMemory() // or the collector would plan for a heap of this size
	}
	key, err := scrypt.Key(norm.NFKC.Bytes([]byte(password)), []byte(salt), s.Cost, 16, 1, 64)
	return salt + ":" + hex.EncodeToString(key), err
}
