package home_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestInitKeepsWhatIsThere(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	h.WriteFile(h.Host.ConfigPath(), "\ufeff{\"zeta\": [1],\r\n\"brainHome\": \"~/b\", \"instances\": null}")
	in := setup.InitInput{Instance: "new", URL: h.Forge.URL, Token: h.Token}
	for range 2 { // the same again changes nothing
		_, err := setup.Init.Call(t.Context(), h, in)
		is.NoErr(err)
	}
	config, _ := os.ReadFile(h.Host.ConfigPath())
	is.Equal(strings.Join(strings.Fields(string(config)), ""), `{"zeta":[1],"brainHome":"~/b","instances":{"gitea":{"new":{"url":"`+h.Forge.URL+`"}}}}`)
	info, err := os.Stat(h.Host.CredentialPath("gitea-new"))
	is.NoErr(err)
	is.Equal(info.Mode().Perm(), os.FileMode(0o600))

	for code, change := range map[string]setup.InitInput{
		"instance.exists":     {Instance: "new", URL: h.Forge.URL, Token: "another"},
		"credential.rejected": {Instance: "new", URL: h.Forge.URL, Token: "another", Force: true},
		"init.token_required": {Instance: "new", URL: "http://127.0.0.1:1", Force: true},
	} {
		_, err = setup.Init.Call(t.Context(), h, change)
		is.Equal(envelope.CodeOf(err), code)
	}
	list := git.ListInput{Repo: git.Repo{FullName: h.Repo.FullName}}
	_, err = git.IssueList.Call(t.Context(), h, list)
	is.NoErr(err)
	h.Forge.FailReads(fault.Answer("502", http.StatusBadGateway, "")) // a server that is away cannot judge a token
	res, err := setup.Init.Call(t.Context(), h, setup.InitInput{Instance: "new", URL: h.Forge.URL, Token: "another", Force: true})
	is.True(err == nil && res.Has("init.check"))
	h.Forge.Heal()
	_, err = git.IssueList.Call(t.Context(), h, list)
	is.Equal(envelope.CodeOf(err), "credential.rejected")
}

func TestDoctorNamesEachFix(t *testing.T) {
	for fix, c := range map[string]struct {
		health setup.Health
		spoil  func(h *mosaictest.Harness)
	}{
		"chmod 600":           {setup.Problem, func(h *mosaictest.Harness) { _ = os.Chmod(h.Host.CredentialPath("gitea-home"), 0o644) }},
		"run `mosaic init`":   {setup.Problem, func(h *mosaictest.Harness) { _ = os.Remove(h.Host.CredentialPath("gitea-home")) }},
		"mosaic init --force": {setup.Problem, func(h *mosaictest.Harness) { h.UseToken("expired") }},
		"check the URL":       {setup.Problem, func(h *mosaictest.Harness) { h.Forge.Close() }},
		"line 1, column 2":    {setup.Problem, func(h *mosaictest.Harness) { h.WriteFile(h.Host.ConfigPath(), "{,") }},
		"start mosaicd": {setup.Problem, func(h *mosaictest.Harness) {
			h.WriteFile(h.Host.UserTopologyPath(), `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "~/none.sock"}}`)
		}},
		"run `mosaic install`": {setup.Warning, func(h *mosaictest.Harness) { _ = os.RemoveAll(h.Host.FrameworkDir()) }},
		"SKILL.md is missing":  {setup.Problem, func(h *mosaictest.Harness) { _ = os.RemoveAll(h.Host.SkillsDir()) }},
		"gets no updates":      {setup.Warning, func(h *mosaictest.Harness) { h.WriteFile(h.Host.SkillsDir()+"/mosaic/SKILL.md", "mine") }},
		"scope read:user":      {setup.Warning, func(h *mosaictest.Harness) { h.UseToken(h.Forge.Server.Tokens[giteatest.AliceIssuesOnly]) }},
	} {
		h := mosaictest.New(t)
		_, err := install.Install.Call(t.Context(), h, capability.None{})
		is.New(t).NoErr(err)
		c.spoil(h)
		res, err := setup.Doctor.Call(t.Context(), h.As(policy.Reader), capability.None{})
		var found []setup.Check
		for _, check := range res.Data.Checks {
			if check.Status != setup.OK {
				found = append(found, check)
			}
		}
		if len(found) != 1 || found[0].Status != c.health || !strings.Contains(found[0].Detail, fix) || (err == nil) != (c.health == setup.Warning) {
			t.Errorf("want one %s with %q, got %v and %v", c.health, fix, found, err)
		}
	}
}

func TestAnUnknownKeyWarnsOnEveryReadAndFailsTheLint(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	h.WriteFile(h.Host.ConfigPath(), `{"fleet": {"soket": "x"}, "instances": {"gitea": {"home": {"url": "`+h.Forge.URL+`"}}}}`)
	list, err := git.IssueList.Call(t.Context(), h, git.ListInput{Repo: git.Repo{FullName: h.Repo.FullName}})
	is.NoErr(err)
	lint, _ := setup.RegistryValidate.Call(t.Context(), h, capability.None{})
	is.Equal(lint.Status, envelope.Invalid)
	is.True(len(lint.Diagnostics) == 1 && lint.Diagnostics[0].Field == "fleet.soket")
	is.Equal(list.Diagnostics, lint.Diagnostics)
}

func TestDoctorSaysWhenASeatCouldBeAnOperator(t *testing.T) {
	h := mosaictest.New(t, mosaictest.Brokered())
	for lane, want := range map[string]setup.Health{policy.Reader: setup.Warning, mosaictest.Operator: setup.OK} {
		res, err := setup.Doctor.Call(t.Context(), h.As(lane), capability.None{})
		is.New(t).NoErr(err)
		is.New(t).True(slices.ContainsFunc(res.Data.Checks, func(c setup.Check) bool { return c.Name == "identity" && c.Status == want }))
	}
}

func TestDoctorTriesTheBrokersSecret(t *testing.T) {
	h := mosaictest.New(t, mosaictest.Brokered())
	h.UseToken("expired")
	res, _ := setup.Doctor.Call(t.Context(), h.As(mosaictest.Operator), capability.None{})
	last := res.Data.Checks[len(res.Data.Checks)-1]
	is.New(t).True(res.Status == envelope.Failed && last.Name == "instance home" && strings.Contains(last.Detail, "rejected the token"))
}
