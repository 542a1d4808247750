package account

import (
	"cmp"
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

func administer(verb, route, summary, description, example string) capability.Spec {
	return capability.Spec{
		ID: "admin.user." + verb, Route: route, Summary: summary, Description: description, Examples: []string{"mosaic admin user " + verb + " " + example},
		Effect: capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators,
		// A model that reads other people's text must not be able to hand out accounts.
		NotATool: true,
	}
}

// CreateInput describes a user whom an admin adds.
type CreateInput struct {
	Profile
	Role string `json:"role" role:"argument" default:"user" validate:"oneof=user admin" help:"An admin can do all that an operator can"`
}

// UserCreate adds a user, whose address counts as verified.
var UserCreate = capability.Define(administer("create", "POST /api/admin/users", "Create a user",
	"The first admin is made this way, on the operator's socket.", "ada@example.test --name Ada --role admin",
), func(ctx context.Context, d Desk, in CreateInput) (User, error) {
	user, login, err := d.draft(ctx, in.Profile, in.Role, true)
	if err != nil {
		return user, err
	}
	return user, d.Create(ctx, user, login)
})

// UserList lists the users.
var UserList = capability.Define(capability.Spec{
	ID: "admin.user.list", Route: "GET /api/admin/users", Summary: "List the users", Examples: []string{"mosaic admin user list"},
	Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, d Desk, in capability.Page) (capability.List[User], error) {
	users, err := d.Users(ctx, in.Max()+1)
	return capability.Peeked(users, in), err
})

// UserInput names a user.
type UserInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=254" help:"The user's id or email address"`
}

// Canonicalize makes it lower-case, as ids and addresses are.
func (in *UserInput) Canonicalize() error { in.ID = strings.ToLower(in.ID); return nil }

// UserView shows a user.
var UserView = capability.Define(capability.Spec{
	ID: "admin.user.view", Route: "GET /api/admin/users/{id}", Summary: "Show a user", Examples: []string{"mosaic admin user view ada@example.test"},
	Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, d Desk, in UserInput) (User, error) { return d.User(ctx, in.ID) })

// RoleInput gives a user a role.
type RoleInput struct {
	UserInput
	Role string `json:"role" role:"argument,positional" validate:"required,oneof=user admin" help:"The new role"`
}

// UserRole changes a user's role.
var UserRole = capability.Define(administer("role", "PATCH /api/admin/users/{id}/role", "Change a user's role",
	"It holds at once, on open connections too.", "ada@example.test admin",
), func(ctx context.Context, d Desk, in RoleInput) (User, error) {
	return d.Change(ctx, in.ID, func(u *User) { u.Role = in.Role })
})

// BanInput bans a user.
type BanInput struct {
	UserInput
	Reason string `json:"reason" role:"argument" validate:"max=500" help:"Why, for other admins"`
}

// UserBan shuts a user out.
var UserBan = capability.Define(administer("ban", "POST /api/admin/users/{id}/ban", "End a user's sessions, and refuse new ones",
	"Their records are kept.", "ada@example.test --reason left",
), func(ctx context.Context, d Desk, in BanInput) (User, error) {
	return d.Change(ctx, in.ID, func(u *User) { u.Banned, u.BanReason = true, cmp.Or(in.Reason, u.BanReason) })
})

// UserUnban lets a banned user back in.
var UserUnban = capability.Define(administer("unban", "POST /api/admin/users/{id}/unban", "Let a banned user sign in again", "", "ada@example.test"),
	func(ctx context.Context, d Desk, in UserInput) (User, error) {
		return d.Change(ctx, in.ID, func(u *User) { u.Banned, u.BanReason = false, "" })
	})

// UserDelete removes an account.
var UserDelete = capability.Define(func() capability.Spec {
	spec := administer("delete", "DELETE /api/admin/users/{id}", "Delete a user, with their conversations and memory",
		"Their projects, tasks and trail are kept. To keep everything, ban them instead.", "ada@example.test")
	spec.Destructive = true
	return spec
}(), func(ctx context.Context, d Desk, in UserInput) (User, error) {
	user, err := d.User(ctx, in.ID)
	if err != nil {
		return user, err
	}
	return user, d.Delete(ctx, user.ID)
})
