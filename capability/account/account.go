// Package account defines the people who sign in to mosaicd: users, their sessions and
// single-use links, and the capabilities that manage them.
package account

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// User is a person with an account.
type User struct {
	ID            string    `json:"id" view:"column"`
	Email         string    `json:"email" view:"column"`
	Name          string    `json:"name" view:"flex"`
	Role          string    `json:"role" view:"column"`
	EmailVerified bool      `json:"emailVerified"`
	Banned        bool      `json:"banned" view:"column"`
	BanReason     string    `json:"banReason,omitzero"`
	CreatedAt     time.Time `json:"createdAt"`
	UpdatedAt     time.Time `json:"updatedAt"`
}

// Actor returns the user as policy sees it. The name is the id, which unlike an
// address never passes to someone else.
func (u User) Actor() policy.Actor { return policy.Actor{Kind: policy.User, Name: u.ID, Lane: u.Role} }

// Login is one way into an account: a password, or an identity at a provider.
type Login struct {
	// Provider is ByPassword or an issuer's URL, and Subject is who the user is there.
	Provider, Subject string
	PasswordHash      string
}

// ByPassword is the Provider of a password, whose Subject is the user's id.
const ByPassword = "credential"

// Directory stores accounts. A change holds from the next call on, on every replica.
type Directory interface {
	// User finds a user by id or by email address, or returns NotFound.
	User(ctx context.Context, idOrEmail string) (User, error)
	// Users returns up to limit users, by email address.
	Users(ctx context.Context, limit int) ([]User, error)
	// HasAdmin reports whether there is an admin who is not banned.
	HasAdmin(ctx context.Context) (bool, error)
	// Create adds a user, or returns EmailTaken.
	Create(ctx context.Context, user User, login Login) error
	// Change edits a user, and ends the sessions of one who is then banned. Like Delete,
	// it returns LastAdmin rather than leave none.
	Change(ctx context.Context, id string, change func(*User)) (User, error)
	Delete(ctx context.Context, id string) error

	// Login returns whose login it is, with its hash; the id is "" if it is nobody's.
	Login(ctx context.Context, provider, subject string) (userID string, login Login, err error)
	// SetLogin adds or replaces a login. A password ends the user's sessions and links.
	SetLogin(ctx context.Context, userID string, login Login) error

	// Open stores a session, unless the login that it rests on has changed meanwhile.
	Open(ctx context.Context, token redact.Secret, session Session, login Login) error
	// Session returns the session of a token, unless it has ended.
	Session(ctx context.Context, token redact.Secret) (SignedIn, bool, error)
	Close(ctx context.Context, token redact.Secret) error

	// PutLink stores a link, in place of that user's earlier one with the same purpose.
	PutLink(ctx context.Context, token redact.Secret, link Link) error
	// TakeLink uses a link up, or returns BadLink.
	TakeLink(ctx context.Context, token redact.Secret, purpose Purpose) (Link, error)
}

// Hasher makes and checks password hashes.
type Hasher interface {
	Hash(ctx context.Context, password redact.Secret) (string, error)
	// Matches takes as long for an empty hash, which nothing matches.
	Matches(ctx context.Context, hash string, password redact.Secret) (bool, error)
}

// Desk is what the handlers need.
type Desk struct {
	Directory
	Hasher Hasher
	// Guess runs check, which tries a user's password, unless too many tries have just failed.
	Guess func(userID string, check func() error) error
	// AllowSignUp lets anyone make an account.
	AllowSignUp bool
	// URL is where people reach the gateway, or "" if it does not listen.
	URL string
}

// The codes of the errors that front-ends tell apart.
const (
	CodeNotFound     = "user.not_found"
	CodeEmailTaken   = "user.exists"
	CodeBanned       = "user.banned"
	CodeWrongLogin   = "auth.wrong_login"
	CodeSignUpClosed = "auth.sign_up_closed"
	CodeBadLink      = "auth.bad_link"
	CodeTooShort     = "password.too_short"
	CodeTooLong      = "password.too_long"
)

// NotFound is the error for a user who does not exist.
func NotFound() error {
	return envelope.Failed.New(CodeNotFound, "there is no such user; see `mosaic admin user list`").At("id")
}

// EmailTaken is the error for a second account with one address.
func EmailTaken() error {
	return envelope.Failed.New(CodeEmailTaken, "this email address has an account already; sign in, or use another").At("email")
}

// LastAdmin is the error for a change that would leave no admin.
func LastAdmin() error {
	return envelope.Failed.New("user.conflict", "this is the last admin; make another user an admin first")
}

// WrongLogin is the same for an unknown address and a wrong password.
func WrongLogin() error {
	return envelope.Denied.New(CodeWrongLogin, "the email address or the password is wrong")
}

// BadLink is the error for a link that cannot be used.
func BadLink() error {
	return envelope.Denied.New(CodeBadLink, "this link was used already, has expired or is incomplete; ask an admin for a new one").At("token")
}

// NewToken returns 32 random letters and digits, which is 160 bits.
func NewToken() redact.Secret { return redact.Secret((rand.Text() + rand.Text())[:32]) }

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"admin": "Administer the gateway", "admin user": "Manage the people who sign in", "admin health": "See how the gateway is doing",
		"auth": "Sign-in, as the gateway's routes use it", "auth account": "Make and recover accounts", "auth session": "Open and close sessions",
	},
	Capabilities: []capability.Entry{
		UserCreate, UserList, UserView, UserRole, UserBan, UserUnban, UserDelete, UserLink, HealthView,
		SignUp, SetUp, Verify, Reset, ChangePassword, SignIn, Federate, SessionView, SignOut, LogIn, LogOut,
	},
}
