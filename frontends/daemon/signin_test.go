package daemon_test

import (
	"testing"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// A double click sends one request twice.
func TestSignInsAtOnceEachGetASession(t *testing.T) {
	s := newSite(t)
	s.ada()
	in := account.SignInInput{Address: account.Address{Email: mosaictest.Email("ada")}, Password: mosaictest.Password}
	operator := s.As(mosaictest.Operator)
	_, err := capability.Each(make([]int, 64), func(int) (capability.None, error) {
		res, err := account.SignIn.Call(t.Context(), operator, in)
		if res.Data.Token == "" {
			t.Errorf("no token: %v", res.Diagnostics)
		}
		return capability.None{}, err
	})
	s.NoErr(err)
}

func TestGuessesAtTheCurrentPasswordAreLimitedByAnyRoute(t *testing.T) {
	s := newSite(t)
	for _, want := range []string{account.CodeWrongLogin, account.CodeWrongLogin, account.CodeWrongLogin, "auth.too_many"} {
		_, err := account.ChangePassword.Call(t.Context(), s.ada(), account.PasswordInput{Current: "a wrong password", New: "another password"})
		s.Equal(envelope.CodeOf(err), want)
	}
	_, err := account.ChangePassword.Call(t.Context(), s.User("bob", policy.UserRole), account.PasswordInput{Current: mosaictest.Password, New: "another password"})
	s.NoErr(err)
}

func TestAnAdminCannotVouchForAnotherUser(t *testing.T) {
	s := newSite(t)
	s.ada()
	res, _ := account.Federate.Call(t.Context(), s.User("root", policy.AdminRole), account.FederateInput{
		Address: account.Address{Email: mosaictest.Email("ada")}, Issuer: "https://id.example.test", Subject: "root", EmailVerified: true,
	})
	s.Equal(res.Status, envelope.Denied)
}
