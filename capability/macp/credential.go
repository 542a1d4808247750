package macp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

// keyVariables holds each model provider's usual variable.
var keyVariables = map[string]string{"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "zai": "ZAI_API_KEY"}

// Source says where a key was found.
type Source string

// The sources, in the order in which they are tried.
const (
	FromFile             Source = "credential-file"
	FromOpenClawEnv      Source = "openclaw-env"
	FromOpenClawProvider Source = "openclaw-provider"
	FromEnvironment      Source = "environment"
)

// Credential is a model provider's key, with where it came from.
type Credential struct {
	Provider string `json:"provider"`
	// Variable is the name under which a runtime expects the key.
	Variable string `json:"variable"`
	Source   Source `json:"source"`
	// Path is the file that held it, if one did.
	Path string        `json:"path,omitzero"`
	Key  redact.Secret `json:"-"`
}

const variableRule = "must be the name of a variable in capitals, such as ANTHROPIC_API_KEY, and not the key itself"

func validVariable(name string) bool {
	return len(name) <= 64 && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// ResolveCredential finds a provider's key: in mosaic's credential file, else in
// OpenClaw's configuration, else in the environment. With none, its error is Unavailable.
// The warnings say what was skipped or is unsafe, and hold either way.
func ResolveCredential(host registry.Host, provider string, task TaskCredentials) (c Credential, warnings []envelope.Diagnostic, err error) {
	provider = strings.ToLower(provider)
	if keyVariables[provider] == "" {
		return c, nil, envelope.Invalid.New("model.unknown_provider", "that is no model provider; %s", suggest.Hint(provider, slices.Collect(maps.Keys(keyVariables)))).At("provider")
	}
	if !validVariable(task.ProviderKeyEnv) {
		return c, nil, envelope.Invalid.New("input.invalid", "provider_key_env %s", variableRule).At("providerKeyEnv")
	}
	c = Credential{Provider: provider, Variable: cmp.Or(task.ProviderKeyEnv, keyVariables[provider])}
	found := func(source Source, path, key string) bool {
		c.Source, c.Path, c.Key = source, path, redact.Secret(strings.TrimSpace(key))
		return isKey(c.Key.Reveal())
	}
	file := host.CredentialPath(provider)
	stored, err := readDotenv(host, file)
	if err != nil || found(FromFile, file, stored[c.Variable].Reveal()) {
		return c, nil, err
	}
	claw := loadOpenClaw(host)
	if found(FromOpenClawEnv, claw.path, claw.variable(c.Variable)) || found(FromOpenClawProvider, claw.path, claw.apiKey(provider)) ||
		found(FromEnvironment, "", host.Getenv(c.Variable)) {
		return c, claw.warnings, nil
	}
	return Credential{}, claw.warnings, envelope.Unavailable.New("credential.missing",
		"there is no key for %s; put %s in %s, in %s or in the environment", provider, c.Variable, file, claw.path)
}

// readDotenv fails on a file that is there but broken: passing over it would use another key.
func readDotenv(host registry.Host, path string) (map[string]redact.Secret, error) {
	data, _, err := host.ReadFile(path)
	if err = cmp.Or(host.CheckHome(), err); err != nil {
		return nil, err
	}
	values, err := textfile.Dotenv(data)
	if err != nil {
		return nil, envelope.Invalid.New("credential.invalid", "%s: %w", path, err)
	}
	return values, nil
}

// isKey rejects what tools leave in the place of a key.
func isKey(value string) bool {
	markers := []string{"", "__openclaw_redacted__", "redacted", "[redacted]", "<redacted>", "secretref-managed", "ollama-local"}
	return !slices.Contains(markers, strings.ToLower(strings.Trim(value, "*"))) && !strings.Contains(value, "${")
}

func warning(code, format string, args ...any) envelope.Diagnostic {
	return envelope.Diagnostic{Code: code, Message: fmt.Sprintf(format, args...)}
}
