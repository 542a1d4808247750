package redact_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/redact"
)

func TestASecretPrintsAsAMask(t *testing.T) {
	is := is.New(t)
	holder := struct{ Token redact.Secret }{"CANARY"}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %s %q %x", holder, holder, holder, holder.Token, holder.Token, holder.Token)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("m", "token", holder.Token, "holder", holder)
	is.NoErr(json.MarshalWrite(&out, holder))
	is.Equal(strings.Count(out.String(), redact.Mask), 9)
	is.True(!strings.Contains(out.String(), "CANARY"))
}

func TestAMaskerHidesEachSpelling(t *testing.T) {
	is := is.New(t)
	const secret = `s3/"cret+`
	var m redact.Masker
	m.Add(secret)
	m.Add("1234")
	is.Equal(m.Text(secret+" "+url.QueryEscape(secret)+" "+base64.StdEncoding.EncodeToString([]byte(secret))), "[redacted] [redacted] [redacted]")
	doc, _ := json.Marshal([]any{"a " + secret, 12345, "12345"})
	is.Equal(string(m.JSON(doc)), `["a [redacted]",12345,"[redacted]5"]`) // a number stays a number
}

func TestPatterns(t *testing.T) {
	made := strings.Repeat("Zq7", 10)
	for _, form := range []string{
		"Authorization: token %s", "bearer %s", "Set-Cookie: session=%s; Path=/", "https://bot:%s@git.example.test/x", "sk-ant-%s", "sk-proj-%s",
		"ghp_%s", "+ export MOSAIC_GITEA_HOME_TOKEN=%s", `{"api_key": "%s"}`, "?access_token=%s&x=1", "-----BEGIN RSA PRIVATE KEY-----\n%s",
	} {
		if got := redact.Patterns(fmt.Sprintf(form, made)); strings.Contains(got, "Zq7") || !strings.Contains(got, redact.Mask) {
			t.Errorf("%s became %s", form, got)
		}
	}
	for _, prose := range []string{"token: string", "the bearer of bad news", "password: required", "git@example.test:acme/x.git", "--idempotency-key auto-5f0c2d9e41b7", "task-force-with-a-very-long-name"} {
		is.New(t).Equal(redact.Patterns(prose), prose)
	}
}
