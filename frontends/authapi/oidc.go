package authapi

import (
	"cmp"
	"context"
	"crypto/rand"
	stdjson "encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// attemptCookie ties a provider's answer to the browser that asked for it.
const attemptCookie = "mosaic.oidc"

// OIDC is an OpenID Connect provider, whose id in the routes is "oidc".
type OIDC struct {
	Issuer, ClientID string
	// Secret returns the client's secret, or "" for a public client.
	Secret func(context.Context) (redact.Secret, error)
	HTTP   *http.Client

	provider atomic.Pointer[oidc.Provider]
}

// flow asks the provider to describe itself, the first time that it answers.
func (a *API) flow(ctx context.Context) (*oidc.Provider, oauth2.Config, error) {
	o := a.OIDC
	if o == nil {
		return nil, oauth2.Config{}, refusal{http.StatusNotFound, "PROVIDER_NOT_FOUND", "this gateway has no such provider; its operator can add one with --oidc-issuer"}
	}
	if o.provider.Load() == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, o.HTTP), o.Issuer)
		if err != nil {
			return nil, oauth2.Config{}, envelope.Unavailable.New("oidc.unreachable", "the identity provider does not describe itself as %s; an operator should check --oidc-issuer", o.Issuer)
		}
		o.provider.Store(provider)
	}
	secret, err := o.Secret(ctx)
	return o.provider.Load(), oauth2.Config{
		ClientID: o.ClientID, ClientSecret: secret.Reveal(), Endpoint: o.provider.Load().Endpoint(),
		RedirectURL: a.Door.URL + "/api/auth/callback/oidc", Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, err
}

// BeginOIDC returns where the browser must go. It comes back to the local path next.
func (a *API) BeginOIDC(w http.ResponseWriter, r *http.Request, next string) (string, error) {
	_, flow, err := a.flow(r.Context())
	if err != nil {
		return "", err
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	a.set(w, attemptCookie, url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {next}}.Encode(), 10*time.Minute)
	return flow.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), nil
}

func (a *API) signInSocial(w http.ResponseWriter, r *http.Request, f form) error {
	if f.Provider != "oidc" {
		return refusal{http.StatusNotFound, "PROVIDER_NOT_FOUND", `the only provider is "oidc"`}
	}
	target, err := a.BeginOIDC(w, r, f.CallbackURL)
	if err != nil {
		return err
	}
	return respond(w, struct {
		URL      string `json:"url"`
		Redirect bool   `json:"redirect"`
	}{target, true})
}

var unvouched = refusal{http.StatusUnauthorized, "INVALID_TOKEN", "the identity provider did not vouch for this sign-in; start it again"}

func (a *API) callback(w http.ResponseWriter, r *http.Request, _ form) error {
	attempt, _ := url.ParseQuery(a.get(r, attemptCookie))
	a.set(w, attemptCookie, "", -time.Hour)
	if attempt.Get("state") == "" || attempt.Get("state") != r.FormValue("state") || !a.byAddress.allow(a.placeOf(r)) {
		return unvouched
	}
	identity, err := a.vouched(r.Context(), r.FormValue("code"), attempt)
	if err != nil {
		return err
	}
	identity.Client = ClientOf(r)
	in, err := dataOf(account.Federate.Call(r.Context(), a.Door.Visitor(r), identity))
	if err == nil {
		err = checkCallback(r, attempt.Get("next"))
	}
	if err == nil {
		a.Remember(w, in)
		http.Redirect(w, r, cmp.Or(attempt.Get("next"), "/"), http.StatusFound)
	}
	return err
}

// profile is what a provider says of a person.
type profile struct {
	Email string `json:"email"`
	// Verified should be a boolean, but Cognito, Apple and others send it as a string.
	Verified stdjson.RawMessage `json:"email_verified"`
	Name     string             `json:"name"`
}

// vouched trades a code for an ID token, and returns whom that is about.
func (a *API) vouched(ctx context.Context, code string, attempt url.Values) (in account.FederateInput, _ error) {
	provider, flow, err := a.flow(ctx)
	if err != nil {
		return in, err
	}
	ctx = oidc.ClientContext(ctx, a.OIDC.HTTP)
	tokens, err := flow.Exchange(ctx, code, oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		return in, unvouched
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: flow.ClientID}).Verify(ctx, raw)
	var claims profile
	if err != nil || token.Nonce != attempt.Get("nonce") || token.Claims(&claims) != nil {
		return in, unvouched
	}
	if claims.Email == "" || claims.Verified == nil { // a provider may keep either out of the token
		var asked profile
		if info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens)); err == nil && info.Subject == token.Subject && info.Claims(&asked) == nil && asked.Email != "" {
			claims = profile{asked.Email, asked.Verified, cmp.Or(asked.Name, claims.Name)}
		} else if claims.Email == "" {
			return in, unvouched
		}
	}
	in.Issuer, in.Subject, in.Email, in.EmailVerified, in.Name = token.Issuer, token.Subject, claims.Email, strings.Trim(string(claims.Verified), `"`) == "true", claims.Name
	return in, nil
}
