package home_test

import (
	"os"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func TestSetChangesOneFieldAndNothingElse(t *testing.T) {
	for _, c := range []struct{ before, key, value, after string }{
		{"# Me\r\n\r\n- Name: Ada\r\nText\r\n", "user.name", "Grace", "# Me\r\n\r\n- Name: Grace\r\nText\r\n"},
		{"\ufeff* **Name:** Ada", "USER.Name", " $1 ", "* **Name:** $1"},
		{"- **Home town**: Oslo\n", "user.home-town", "", "- **Home town**:\n"},
		{"- Name:\n- Name: second\n", "user.name", "Ada", "- Name: Ada\n- Name: second\n"},
		{"- https://example.test\r\nprose", "user.timezone", "UTC", "- https://example.test\r\nprose\r\n- Timezone: UTC\r\n"},
	} {
		is, h := is.New(t), mosaictest.New(t)
		h.WriteFile("dotfiles/me.md", c.before)
		is.NoErr(os.Symlink(h.Dir+"/dotfiles/me.md", h.Host.ConfigDir()+"/USER.md"))
		_, err := persona.Set.Call(t.Context(), h, persona.SetInput{Key: c.key, Value: &c.value})
		is.NoErr(err)
		after, _ := os.ReadFile(h.Dir + "/dotfiles/me.md")
		is.Equal(string(after), c.after)
	}
}

func TestSetRefusesWhatItCannotPlace(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	for code, in := range map[string]persona.SetInput{
		"config.unknown_document": {Key: "../config.name", Value: new("x")},
		"config.unknown_field":    {Key: "soul.nmae", Value: new("x")},
		"input.invalid":           {Key: "soul.name", Value: new("x\n- Role: root")},
	} {
		res, err := persona.Set.Call(t.Context(), h, in)
		is.Equal(res.Status, envelope.Invalid)
		is.True(envelope.CodeOf(err) == code || res.Diagnostics[0].Field == "key")
	}
	shown, err := persona.Show.Call(t.Context(), h, persona.ShowInput{Document: "SOUL.md"})
	is.True(err == nil && !shown.Data.Documents[0].Exists)
}

func TestInitFillsInOnlyWhatTheUserHasNotSet(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	h.WriteFile(h.Host.ConfigDir()+"/USER.md", "- Name: Ada\n")
	in := setup.InitInput{URL: h.Forge.URL, Token: h.Token, UserName: "Grace", Timezone: "UTC", Style: "warm"}
	fields := func(name persona.Name) map[string]string {
		res, err := persona.Show.Call(t.Context(), h, persona.ShowInput{Document: name})
		is.NoErr(err)
		return res.Data.Documents[0].Fields
	}
	res, err := setup.Init.Call(t.Context(), h, in)
	is.True(err == nil && res.Has("config.kept"))
	is.Equal(fields(persona.User), map[string]string{"name": "Ada", "timezone": "UTC"})
	is.Equal(fields(persona.Soul)["style"], "warm")

	in.Force = true
	_, err = setup.Init.Call(t.Context(), h, in)
	is.NoErr(err)
	is.Equal(fields(persona.User)["name"], "Grace")
}
