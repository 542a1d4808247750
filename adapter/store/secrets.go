package store

import (
	"cmp"
	"context"
	"crypto/cipher"
	"database/sql"
	"encoding/base64"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/policy"
)

// sealVersion starts every sealed secret: AES-256-GCM, then base64.
const sealVersion = "v1:"

const secretsTable = "secrets"

// Secrets implements secret.Vault and capability.Credentials.
type Secrets struct {
	db      *DB
	aead    cipher.AEAD
	secrets mirror[sealed]
}

type sealed struct {
	secret.Stored
	seat, box string
}

func secretKey(name, seat string) string { return name + " " + seat }

// binding is authenticated with the secret, so that editing its row cannot give it to
// another seat or send it to another URL.
func (s sealed) binding() []byte { return []byte(secretKey(s.Name, s.seat) + " " + s.URL) }

func (s sealed) described() secret.Stored {
	if s.seat != "" {
		s.Seat = &s.seat
	}
	return s.Stored
}

// Secrets loads the secrets, which stay sealed in memory too. Call it once.
func (db *DB) Secrets(ctx context.Context, aead cipher.AEAD) (*Secrets, error) {
	v := &Secrets{db: db, aead: aead}
	return v, db.mirror(ctx, secretsTable, v.load)
}

func (v *Secrets) load(ctx context.Context) error {
	all, err := query(ctx, v.db, func(rows *sql.Rows) (s sealed, err error) {
		err = rows.Scan(&s.Name, &s.seat, &s.URL, &s.box, micros{&s.UpdatedAt})
		return s, err
	}, `SELECT name, seat, url, sealed, updated_at FROM secrets`)
	if err == nil {
		v.secrets.replace(all, func(s sealed) string { return secretKey(s.Name, s.seat) })
	}
	return err
}

// Put implements secret.Vault.
func (v *Secrets) Put(ctx context.Context, name, seat, url string, value redact.Secret) (secret.Stored, error) {
	s := sealed{Stored: secret.Stored{Name: name, URL: url, UpdatedAt: now()}, seat: seat}
	s.box = sealVersion + base64.StdEncoding.EncodeToString(v.aead.Seal(nil, nil, []byte(value), s.binding()))
	return s.described(), v.db.Write(ctx, func(tx *Tx) error {
		_, err := tx.Exec(`INSERT INTO secrets (name, seat, url, sealed, updated_at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (name, seat) DO UPDATE SET url = excluded.url, sealed = excluded.sealed, updated_at = excluded.updated_at`,
			name, seat, url, s.box, s.UpdatedAt.UnixMicro())
		return cmp.Or(err, tx.changed(secretsTable, func() { v.secrets.put(secretKey(name, seat), s) }))
	})
}

// Remove implements secret.Vault.
func (v *Secrets) Remove(ctx context.Context, name, seat string) (secret.Stored, bool, error) {
	s, found := v.secrets.get(secretKey(name, seat))
	return s.described(), found, v.db.Write(ctx, func(tx *Tx) error {
		_, err := tx.Exec(`DELETE FROM secrets WHERE name = $1 AND seat = $2`, name, seat)
		return cmp.Or(err, tx.changed(secretsTable, func() { v.secrets.delete(secretKey(name, seat)) }))
	})
}

// All implements secret.Vault.
func (v *Secrets) All() (all []secret.Stored) {
	for _, s := range v.secrets.sorted() {
		all = append(all, s.described())
	}
	return all
}

// Resolve implements capability.Credentials. A seat's own secret wins even when it is
// bound elsewhere: falling back would act under another identity.
func (v *Secrets) Resolve(ctx context.Context, actor policy.Actor, endpoint capability.Endpoint) (redact.Secret, error) {
	s, found := v.secrets.get(secretKey(endpoint.Name, actor.Name))
	if !found || actor.Kind != policy.Seat || capability.Current(ctx).Spec.Credential.Shared() {
		s, found = v.secrets.get(secretKey(endpoint.Name, ""))
	}
	const fix = "an operator can run `mosaic secret provider set %[1]s --url %[2]s --input -`"
	switch {
	case !found:
		return "", envelope.Unavailable.New("credential.missing", "mosaicd has no secret %[1]s for you; "+fix, endpoint.Name, endpoint.URL)
	case s.URL != endpoint.URL:
		return "", envelope.Unavailable.New("credential.bound", "the secret %[1]s is bound to another URL than %[2]s, so it was not sent; if the provider has moved, "+fix, endpoint.Name, endpoint.URL)
	}
	box, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(s.box, sealVersion)) // Open refuses what is damaged
	value, err := v.aead.Open(nil, nil, box, s.binding())
	if err != nil {
		return "", envelope.Unavailable.New("credential.damaged", "the secret %[1]s was changed outside mosaicd; "+fix, endpoint.Name, endpoint.URL)
	}
	return redact.Secret(value), nil
}
