package account

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// The bounds of a password, in characters.
const (
	MinPassword = 8
	MaxPassword = 128
)

// Address is an input's email address.
type Address struct {
	Email string `json:"email" role:"argument,positional" validate:"required,max=254,email" help:"Email address"`
}

// Canonicalize makes the address lower-case.
func (a *Address) Canonicalize() error { a.Email = strings.ToLower(a.Email); return nil }

// Profile describes a new user.
type Profile struct {
	Address
	Name     string        `json:"name" role:"argument" validate:"required,max=200" prompt:"Name" help:"The name that others see"`
	Password redact.Secret `json:"password" role:"input" validate:"required" prompt:"Password" help:"Password, of 8 to 128 characters"`
}

// hash checks a new password, and returns its hash.
func (d Desk) hash(ctx context.Context, field string, password redact.Secret) (string, error) {
	switch n := utf8.RuneCountInString(password.Reveal()); {
	case n < MinPassword:
		return "", envelope.Invalid.New(CodeTooShort, "the password needs at least %d characters", MinPassword).At(field)
	case n > MaxPassword:
		return "", envelope.Invalid.New(CodeTooLong, "the password may have at most %d characters", MaxPassword).At(field)
	}
	return d.Hasher.Hash(ctx, password)
}

func newUser(email, name, role string, verified bool) User {
	return User{ID: envelope.NewID(), Email: email, Name: name, Role: role, EmailVerified: verified, CreatedAt: now(), UpdatedAt: now()}
}

// draft returns a user with a password, not yet stored.
func (d Desk) draft(ctx context.Context, p Profile, role string, verified bool) (User, Login, error) {
	user := newUser(p.Email, p.Name, role, verified)
	hash, err := d.hash(ctx, "password", p.Password)
	return user, Login{ByPassword, user.ID, hash}, err
}
