package registry_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

const full = `{
  "$schema": "mosaic-config-v1",
  "mosaicHome": null,
  "brainHome": "~/brain/../mind/",
  "instances": {"gitea": {"my-forge": {"url": "HTTPS://Git.Example.test:443/sub/"}}},
  "fleet": {"socket": "fleet-1"},
  "harnessConfig": {
    "pi": {"agentDir": "/opt/pi"},
    "claude": {"configDir": "~", "secureStorageDir": "~/vault"}
  }
}`

func resolver(home string, files map[string]string, environ ...string) *registry.Resolver {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[strings.TrimPrefix(strings.Replace(name, "~", home, 1), "/")] = &fstest.MapFile{Data: []byte(content), Mode: 0o400}
	}
	return registry.NewResolver(registry.Host{Home: home, Environ: environ, FS: fsys})
}

func load(config string, environ ...string) (registry.Registry, error) {
	return resolver("/home/a", map[string]string{"~/.config/mosaic/config.json": config}, environ...).Registry()
}

func summary(r registry.Registry) (lines []string) {
	for _, v := range r.Values() {
		lines = append(lines, fmt.Sprintf("%s=%s (%s, v%d)", v.Key, v.Value, v.Source, v.SchemaVersion))
	}
	return lines
}

// The second root is a seat's: a read-only registry of its own, and no host path.
func TestEveryKeyResolvesUnderAnyHome(t *testing.T) {
	is := is.New(t)
	for _, home := range []string{"/home/a", "/srv/seats/dev 1"} {
		r, err := resolver(home, map[string]string{"~/.config/mosaic/config.json": full}).Registry()
		is.NoErr(err)
		is.Equal(summary(r), []string{
			"brainHome=" + home + "/mind (registry, v1)",
			"fleet.socket=fleet-1 (registry, v1)",
			"harnessConfig.pi.agentDir=/opt/pi (registry, v1)",
			"harnessConfig.claude.configDir=" + home + " (registry, v1)",
			"harnessConfig.claude.secureStorageDir=" + home + "/vault (registry, v1)",
			"instances.gitea.my-forge.url=https://git.example.test/sub (registry, v1)",
		})
		is.Equal(len(r.Warnings), 0)
		is.Equal(strings.Count(strings.Join(r.Variables(), " "), "_OVERRIDE"), len(r.Values())) // each key has a variable, so none is missing above
	}
}

func TestAbsentAndNullSelectDefaults(t *testing.T) {
	is := is.New(t)
	want, err := resolver("/home/a", nil).Registry()
	is.NoErr(err)
	is.Equal(want.BrainHome, registry.Value{Key: "brainHome", Value: "/home/a/.mosaic", Source: registry.FromDefault, SchemaVersion: 1})
	for _, config := range []string{`{}`, `{"$schema": null, "brainHome": null, "fleet": null, "instances": {"gitea": {"x": {"url": null}}}}`} {
		got, err := load(config)
		is.NoErr(err)
		is.Equal(summary(got), summary(want))
	}
}

func TestOverridesWinAndNeverFallThrough(t *testing.T) {
	for variable, value := range map[string]string{
		"MOSAIC_BRAIN_HOME_OVERRIDE":                               "/o",
		"MOSAIC_FLEET_SOCKET_OVERRIDE":                             "o",
		"MOSAIC_HARNESS_CONFIG_PI_AGENT_DIR_OVERRIDE":              "/o",
		"MOSAIC_HARNESS_CONFIG_CLAUDE_CONFIG_DIR_OVERRIDE":         "/o",
		"MOSAIC_HARNESS_CONFIG_CLAUDE_SECURE_STORAGE_DIR_OVERRIDE": "/o",
		"MOSAIC_INSTANCES_GITEA_MY_FORGE_URL_OVERRIDE":             "http://o.test",
	} {
		t.Run(variable, func(t *testing.T) {
			is := is.New(t)
			for _, config := range []string{full, `{}`} {
				r, err := load(config, variable+"="+value)
				is.NoErr(err)
				is.Equal(strings.Count(strings.Join(summary(r), "\n"), "="+value+" (override"), 1)
				for _, bad := range []string{"", "not valid/"} {
					_, err = load(config, variable+"="+bad)
					is.Equal(envelope.CodeOf(err), "config.invalid_override")
				}
			}
		})
	}
}

func TestUnknownKeysWarnWithTheirFullPath(t *testing.T) {
	is := is.New(t)
	r, err := load(`{"BrainHome": "/x", "fleet": {"soket": "a"}, "fleet.socket": "b", "instances": {"github": {}, "gitea": {"home": {"ssh": 1}}}}`)
	is.NoErr(err)
	var keys []string
	for _, w := range r.Warnings {
		is.True(strings.Contains(w.Message, w.Field))
		keys = append(keys, w.Field)
	}
	is.Equal(keys, []string{"BrainHome", "fleet.soket", "fleet.socket", "instances.gitea.home.ssh", "instances.github"})
	is.Equal(r.FleetSocket.Value, "")
}

func TestBadFilesFailClosedWithoutEchoingValues(t *testing.T) {
	for config, want := range map[string]string{
		`{"$schema": "mosaic-config-v2", "brainHome": 5}`: "config.unsupported_schema",
		`{"$schema": 1}`:                                                     "config.unsupported_schema",
		`{"mosaicHome": "/CANARY"}`:                                          "mosaicHome is reserved",
		`{"brainHome": "CANARY/relative"}`:                                   "brainHome must be a path",
		`{"brainHome": "~CANARY/x"}`:                                         "brainHome must be a path",
		`{"brainHome": ""}`:                                                  "must not be empty",
		`{"brainHome": ["CANARY"]}`:                                          "must be a string",
		`{"fleet": "CANARY"}`:                                                "fleet must be an object",
		`{"fleet": {"socket": "/tmp/CANARY"}}`:                               "fleet.socket must be",
		`{"fleet": {"socket": "-CANARY"}}`:                                   "fleet.socket must be",
		`{"fleet": {"rosterPath": "/CANARY"}}`:                               "fleet.rosterPath is forbidden",
		`{"instances": {"gitea": {"my_forge": {}}}}`:                         "not a valid instance name",
		`{"instances": {"gitea": {"a": {"url": "ftp://CANARY"}}}}`:           "instances.gitea.a.url must be a URL",
		`{"instances": {"gitea": {"a": {"url": "https://u:CANARY@h"}}}}`:     "must not hold a user",
		`{"instances": {"gitea": {"a": {"url": "https://h?token=CANARY"}}}}`: "must not hold a user",
		`{"instances": {"gitea": {"a": {"url": "https://h:99999"}}}}`:        "port between",
		`{"instances": {"gitea": {"a": {"token": "CANARY"}}}}`:               "instances.gitea.a.token is forbidden",
		`{"typo": [{"API_KEY": "CANARY"}]}`:                                  "typo[0].API_KEY is forbidden",
		`{"harnessConfig": {"claude": {"defaultModel": "CANARY"}}}`:          "is forbidden",
		`{"grants": ["CANARY"]}`:                                             "grants is forbidden",
		"{\r\n  \"brainHome\": \"/é\" CANARY\r\n}":                           "line 2, column 21",
		`{"brainHome": "/a", "brainHome": "/CANARY"}`:                        "appears twice",
		`{"a":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + `}`:  "nested more than 64",
		`{"a":"` + strings.Repeat("CANARY", 1<<18) + `"}`:                    "larger than 1 MiB",
		``: "it is empty", `{`: "ends too early", `null`: "must hold a JSON object", `["CANARY"]`: "must be an object",
	} {
		_, err := load(config)
		if envelope.StatusOf(err) != envelope.Invalid || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%.80s: want an error with %q and no value, got %v", config, want, err)
		}
	}
}

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	is := is.New(t)
	want, _ := load(full)
	utf16 := []byte{0xff, 0xfe}
	for _, c := range []byte(full) {
		utf16 = append(utf16, c, 0)
	}
	for _, config := range []string{"\ufeff" + strings.ReplaceAll(full, "\n", "\r\n") + "\r\n\r\n", string(utf16)} {
		got, err := load(config)
		is.NoErr(err)
		is.Equal(got, want)
	}
}

func TestAnInstanceIsInferredOnlyIfItIsTheOnlyOne(t *testing.T) {
	is := is.New(t)
	r, _ := load(full)
	only, err := r.Instance("")
	is.NoErr(err)
	is.True(only.Name == "my-forge" && !only.Overridden())
	r, _ = load(full, "MOSAIC_INSTANCES_GITEA_WORK_URL_OVERRIDE=http://w.test", "MOSAIC_INSTANCES_GITEA_MY_FORGE_URL_OVERRIDE=https://git.example.test/other")
	_, err = r.Instance("")
	is.Equal(envelope.CodeOf(err), "instance.ambiguous")
	_, err = r.Instance("worc")
	is.True(strings.Contains(err.Error(), `did you mean "work"`))
	is.True(!r.Gitea[0].Overridden() && r.Gitea[1].Overridden()) // only a change of origin counts
}

func TestTheSystemTopologyHidesTheUsers(t *testing.T) {
	is := is.New(t)
	const local, broker = `{"schemaVersion": 1, "mode": "local"}`, `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "/run/b.sock"}}`
	mode := func(files map[string]string) (registry.Mode, error) {
		topology, err := resolver("/home/a", files).Topology()
		return topology.Mode, err
	}
	for want, files := range map[registry.Mode][]map[string]string{
		registry.Local:  {nil, {"/etc/mosaic/topology.json": local, "~/.config/mosaic/topology.json": broker}},
		registry.Broker: {{"~/.config/mosaic/topology.json": broker}, {"/etc/mosaic/topology.json": broker, "~/.config/mosaic/topology.json": local}},
	} {
		for _, f := range files {
			got, err := mode(f)
			is.NoErr(err)
			is.Equal(got, want)
		}
	}
	for _, bad := range []string{``, `{}`, `{"schemaVersion": 2, "mode": "local"}`, `{"schemaVersion": 1, "mode": "broker"}`, `{"schemaVersion": 1, "mode": "local", "brokr": {}}`} {
		_, err := mode(map[string]string{"/etc/mosaic/topology.json": bad, "~/.config/mosaic/topology.json": local})
		is.Equal(envelope.StatusOf(err), envelope.Invalid)
	}
	dangling := fstest.MapFS{"etc/mosaic/topology.json": {Mode: fs.ModeSymlink, Data: []byte("gone")}}
	_, err := registry.NewResolver(registry.Host{Home: "/h", FS: dangling}).Topology()
	is.Equal(envelope.CodeOf(err), "config.unreadable")
}

func FuzzRegistry(f *testing.F) {
	f.Add(full)
	f.Add(`{"instances":{"gitea":{"a":{"url":"http://[::1]:80//x/../y%2f"}}}}`)
	f.Fuzz(func(t *testing.T, config string) {
		r, err := load(config)
		if err != nil && envelope.StatusOf(err) != envelope.Invalid {
			t.Fatalf("unclassified: %v", err)
		}
		for _, instance := range r.Gitea {
			if strings.HasSuffix(instance.URL.Value, "/") || strings.Contains(registry.Origin(instance.URL.Value), "@") {
				t.Fatalf("not canonical: %s", instance.URL.Value)
			}
		}
	})
}
