package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// Login implements account.Directory.
func (a *Accounts) Login(ctx context.Context, provider, subject string) (userID string, _ account.Login, _ error) {
	login := account.Login{Provider: provider, Subject: subject}
	_, err := query(ctx, a.db, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, rows.Scan(&userID, &login.PasswordHash) },
		`SELECT user_id, password FROM accounts WHERE provider = $1 AND subject = $2`, provider, subject)
	return userID, login, err
}

// SetLogin implements account.Directory.
func (a *Accounts) SetLogin(ctx context.Context, userID string, login account.Login) error {
	return a.revoke(ctx, func(tx *Tx) error {
		err := putLogin(tx, userID, login)
		if err == nil && login.Provider == account.ByPassword {
			err = signOutEverywhere(tx, userID)
		}
		return err
	})
}

func putLogin(tx *Tx, userID string, login account.Login) error {
	_, err := tx.Exec(`INSERT INTO accounts (provider, subject, user_id, password) VALUES ($1, $2, $3, $4)
		ON CONFLICT (provider, subject) DO UPDATE SET password = excluded.password`, login.Provider, login.Subject, userID, login.PasswordHash)
	return err
}

func signOutEverywhere(tx *Tx, userID string) error {
	_, err := tx.Exec(`DELETE FROM sessions WHERE user_id = $1`, userID)
	if err == nil {
		_, err = tx.Exec(`DELETE FROM verifications WHERE user_id = $1`, userID)
	}
	return err
}

// Open implements account.Directory. It also clears the user's expired sessions away.
func (a *Accounts) Open(ctx context.Context, token redact.Secret, s account.Session, login account.Login) error {
	return a.db.Write(ctx, func(tx *Tx) error {
		same, err := Rows(tx, scanValue[string], `SELECT u.id FROM accounts JOIN users u ON u.id = user_id
			WHERE provider = $1 AND subject = $2 AND password = $3 AND NOT u.banned`, login.Provider, login.Subject, login.PasswordHash)
		if _, err = first(same, err, account.WrongLogin); err != nil {
			return err
		}
		if _, err = tx.Exec(`DELETE FROM sessions WHERE user_id = $1 AND expires_at <= $2`, s.UserID, now().UnixMicro()); err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT INTO sessions (digest, id, user_id, remembered, ip_address, user_agent, created_at, updated_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8)`,
			envelope.Digest(token), s.ID, s.UserID, s.Remembered, s.IPAddress, s.UserAgent, s.CreatedAt.UnixMicro(), s.ExpiresAt.UnixMicro())
		return err
	})
}

func scanSession(rows *sql.Rows) (in account.SignedIn, err error) {
	s := &in.Session
	err = rows.Scan(append(userFields(&in.User), &s.ID, &s.UserID, &s.Remembered, &s.IPAddress, &s.UserAgent,
		micros{&s.CreatedAt}, micros{&s.UpdatedAt}, micros{&s.ExpiresAt})...)
	return in, err
}

// Session implements account.Directory. It prolongs a remembered session once a day.
func (a *Accounts) Session(ctx context.Context, token redact.Secret) (account.SignedIn, bool, error) {
	digest, at := envelope.Digest(token), now()
	in, found, err := a.sessions.get(digest, func() ([]account.SignedIn, error) {
		return query(ctx, a.db, scanSession, `SELECT `+userColumns+`, s.id, user_id, remembered, ip_address, user_agent, s.created_at, s.updated_at, expires_at
			FROM sessions s JOIN users u ON u.id = user_id WHERE digest = $1`, digest)
	})
	if !found || !at.Before(in.Session.ExpiresAt) {
		return account.SignedIn{}, false, err
	}
	if in.Session.Remembered && at.Sub(in.Session.UpdatedAt) > account.Brief {
		in.Session.UpdatedAt, in.Session.ExpiresAt = at, at.Add(account.Remembered)
		err = a.revoke(ctx, func(tx *Tx) error {
			_, err := tx.Exec(`UPDATE sessions SET updated_at = $1, expires_at = $2 WHERE digest = $3`, at.UnixMicro(), at.Add(account.Remembered).UnixMicro(), digest)
			return err
		})
	}
	return in, true, err
}

// Close implements account.Directory.
func (a *Accounts) Close(ctx context.Context, token redact.Secret) error {
	return a.revoke(ctx, func(tx *Tx) error {
		_, err := tx.Exec(`DELETE FROM sessions WHERE digest = $1`, envelope.Digest(token))
		return err
	})
}

// PutLink implements account.Directory.
func (a *Accounts) PutLink(ctx context.Context, token redact.Secret, link account.Link) error {
	_, err := a.db.exec(ctx, `INSERT INTO verifications (user_id, purpose, digest, expires_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (user_id, purpose) DO UPDATE SET digest = excluded.digest, expires_at = excluded.expires_at`,
		link.UserID, string(link.Purpose), envelope.Digest(token), link.ExpiresAt.UnixMicro())
	return err
}

// TakeLink implements account.Directory.
func (a *Accounts) TakeLink(ctx context.Context, token redact.Secret, purpose account.Purpose) (account.Link, error) {
	link := &account.Link{Purpose: purpose}
	err := a.db.Write(ctx, func(tx *Tx) error {
		err := tx.Scan(`DELETE FROM verifications WHERE digest = $1 AND purpose = $2 AND expires_at > $3 RETURNING user_id`,
			[]any{envelope.Digest(token), string(purpose), now().UnixMicro()}, &link.UserID)
		if errors.Is(err, sql.ErrNoRows) {
			return account.BadLink()
		}
		return err
	})
	if err != nil {
		return account.Link{}, err
	}
	return *link, nil
}
