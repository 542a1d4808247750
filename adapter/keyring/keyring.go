// Package keyring holds mosaicd's master key, which is kept outside the database, and
// the keys that follow from it.
package keyring

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"

	"github.com/google/renameio/v2"
)

// minKey is the fewest bytes in a key file.
const minKey = 32

// Keyring holds one key for each purpose.
type Keyring struct {
	// Secrets seals credentials, with a random nonce each time.
	Secrets cipher.AEAD
	// Trail keys the hash chain, and Digests the ledger's request digests.
	Trail, Digests []byte
	// Fingerprint tells one master key from another, and reveals nothing of it.
	Fingerprint string
}

// Generate writes a new master key to an owner-only file.
func Generate(path string) error {
	key := make([]byte, minKey)
	_, _ = rand.Read(key) // never fails
	return renameio.WriteFile(path, fmt.Appendf(nil, "%x\n", key), 0o600)
}

// Load reads a master key: any 32 or more bytes, without the white space around them.
func Load(path string) (Keyring, error) {
	master, err := os.ReadFile(path)
	if err != nil {
		return Keyring{}, err
	}
	if master = bytes.TrimSpace(master); len(master) < minKey {
		return Keyring{}, fmt.Errorf("the key in %s is shorter than %d bytes; make one with `openssl rand -hex 32`", path, minKey)
	}
	derive := func(purpose string) []byte {
		key, _ := hkdf.Key(sha256.New, master, nil, "mosaicd v1 "+purpose, 32) // fails only for a far longer key
		return key
	}
	block, err := aes.NewCipher(derive("secrets"))
	if err != nil {
		return Keyring{}, err
	}
	secrets, err := cipher.NewGCMWithRandomNonce(block)
	return Keyring{secrets, derive("trail"), derive("digests"), hex.EncodeToString(derive("fingerprint"))}, err
}
