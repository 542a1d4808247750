package store

import (
	"context"
	"database/sql"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/redact"
)

func scanToken(rows *sql.Rows) (t identity.Token, err error) {
	err = rows.Scan(&t.ID, &t.Seat, micros{&t.CreatedAt})
	return t, err
}

// AddToken implements identity.Tokens.
func (a *Accounts) AddToken(ctx context.Context, value redact.Secret, t identity.Token) error {
	_, err := a.db.exec(ctx, `INSERT INTO seat_tokens (digest, id, seat, created_at) VALUES ($1, $2, $3, $4)`, envelope.Digest(value), t.ID, t.Seat, t.CreatedAt.UnixMicro())
	return err
}

// Tokens implements identity.Tokens.
func (a *Accounts) Tokens(ctx context.Context, limit int) ([]identity.Token, error) {
	return query(ctx, a.db, bounded(scanToken), `SELECT id, seat, created_at FROM seat_tokens ORDER BY id DESC LIMIT $1`, limit)
}

// RevokeToken implements identity.Tokens.
func (a *Accounts) RevokeToken(ctx context.Context, id string) (identity.Token, bool, error) {
	var revoked []identity.Token
	err := a.revoke(ctx, func(tx *Tx) (err error) {
		revoked, err = Rows(tx, scanToken, `DELETE FROM seat_tokens WHERE id = $1 RETURNING id, seat, created_at`, id)
		return err
	})
	if err != nil || len(revoked) == 0 {
		return identity.Token{}, false, err
	}
	return revoked[0], true, nil
}

// SeatOf returns the name of the seat that a token belongs to.
func (a *Accounts) SeatOf(ctx context.Context, value redact.Secret) (string, bool, error) {
	digest := envelope.Digest(value)
	return a.tokens.get(digest, func() ([]string, error) {
		return query(ctx, a.db, scanValue[string], `SELECT seat FROM seat_tokens WHERE digest = $1`, digest)
	})
}
