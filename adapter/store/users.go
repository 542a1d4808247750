package store

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	// accountsTable stands for all that says who a token is.
	accountsTable = "accounts"
	userColumns   = `u.id, u.email, u.name, u.role, u.email_verified, u.banned, u.ban_reason, u.created_at, u.updated_at`
	selectUser    = `SELECT ` + userColumns + ` FROM users u WHERE id = $1 OR email = $1`
	selectAnAdmin = `SELECT id FROM users WHERE role = 'admin' AND NOT banned LIMIT 1`
)

// Accounts implements account.Directory and identity.Tokens.
type Accounts struct {
	db       *DB
	sessions memo[account.SignedIn]
	tokens   memo[string] // seats' names
}

// Accounts opens the accounts. Call it once.
func (db *DB) Accounts(ctx context.Context) (*Accounts, error) {
	a := &Accounts{db: db}
	return a, db.mirror(ctx, accountsTable, func(context.Context) error { a.forget(); return nil })
}

func (a *Accounts) forget() { a.sessions.forget(); a.tokens.forget() }

// Changed returns a channel that is closed when a token may have come to mean less.
func (a *Accounts) Changed() <-chan struct{} { return a.db.Watch(accountsTable) }

// revoke is Write for a job after which tokens must be looked up again.
func (a *Accounts) revoke(ctx context.Context, f func(*Tx) error) error {
	return a.db.Write(ctx, func(tx *Tx) error {
		if err := f(tx); err != nil {
			return err
		}
		return tx.changed(accountsTable, a.forget)
	})
}

func userFields(u *account.User) []any {
	return []any{&u.ID, &u.Email, &u.Name, &u.Role, &u.EmailVerified, &u.Banned, &u.BanReason, micros{&u.CreatedAt}, micros{&u.UpdatedAt}}
}

func scanUser(rows *sql.Rows) (u account.User, err error) {
	err = rows.Scan(userFields(&u)...)
	return u, err
}

// User implements account.Directory.
func (a *Accounts) User(ctx context.Context, idOrEmail string) (account.User, error) {
	users, err := query(ctx, a.db, scanUser, selectUser, idOrEmail)
	return first(users, err, account.NotFound)
}

// Users implements account.Directory.
func (a *Accounts) Users(ctx context.Context, limit int) ([]account.User, error) {
	return query(ctx, a.db, bounded(scanUser), `SELECT `+userColumns+` FROM users u ORDER BY email LIMIT $1`, limit)
}

// HasAdmin implements account.Directory.
func (a *Accounts) HasAdmin(ctx context.Context) (bool, error) {
	admins, err := query(ctx, a.db, scanValue[string], selectAnAdmin)
	return len(admins) > 0, err
}

// Create implements account.Directory.
func (a *Accounts) Create(ctx context.Context, u account.User, login account.Login) error {
	return a.db.Write(ctx, func(tx *Tx) error {
		added, err := tx.Exec(`INSERT INTO users (id, email, name, role, email_verified, banned, ban_reason, created_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, FALSE, '', $6, $6) ON CONFLICT DO NOTHING`, u.ID, u.Email, u.Name, u.Role, u.EmailVerified, u.CreatedAt.UnixMicro())
		if err != nil || added == 0 {
			return cmp.Or(err, account.EmailTaken())
		}
		return putLogin(tx, u.ID, login)
	})
}

// alter runs f on a user, and undoes it if that took the last admin away.
func (a *Accounts) alter(ctx context.Context, id string, f func(*Tx, account.User) error) error {
	return a.revoke(ctx, func(tx *Tx) error {
		users, err := Rows(tx, scanUser, selectUser, id)
		user, err := first(users, err, account.NotFound)
		if err == nil {
			err = f(tx, user)
		}
		if err != nil || user.Role != policy.AdminRole || user.Banned {
			return err
		}
		admins, err := Rows(tx, scanValue[string], selectAnAdmin)
		_, err = first(admins, err, account.LastAdmin)
		return err
	})
}

// Change implements account.Directory.
func (a *Accounts) Change(ctx context.Context, id string, change func(*account.User)) (account.User, error) {
	changed := new(account.User)
	err := a.alter(ctx, id, func(tx *Tx, u account.User) error {
		change(&u)
		u.UpdatedAt = now()
		*changed = u
		_, err := tx.Exec(`UPDATE users SET role = $1, email_verified = $2, banned = $3, ban_reason = $4, updated_at = $5 WHERE id = $6`,
			u.Role, u.EmailVerified, u.Banned, u.BanReason, u.UpdatedAt.UnixMicro(), u.ID)
		if err == nil && u.Banned {
			err = signOutEverywhere(tx, u.ID)
		}
		return err
	})
	if err != nil {
		return account.User{}, err
	}
	return *changed, nil
}

// Delete implements account.Directory.
func (a *Accounts) Delete(ctx context.Context, id string) error {
	return a.alter(ctx, id, func(tx *Tx, u account.User) error {
		_, err := tx.Exec(`DELETE FROM users WHERE id = $1`, u.ID)
		for _, statement := range deletePersonal {
			if err == nil {
				_, err = tx.Exec(statement, u.Actor().String())
			}
		}
		return cmp.Or(err, signOutEverywhere(tx, u.ID))
	})
}

// deletePersonal removes what only its owner can read.
var deletePersonal = []string{
	`DELETE FROM conversations WHERE owner = $1`, `DELETE FROM preferences WHERE owner = $1`, `DELETE FROM insights WHERE owner = $1`,
}
