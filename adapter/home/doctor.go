package home

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

const probeTimeout = 5 * time.Second

type checks []setup.Check

func (c *checks) add(status setup.Health, name, format string, args ...any) {
	*c = append(*c, setup.Check{Status: status, Name: name, Detail: fmt.Sprintf(format, args...)})
}

// passed adds err's diagnostics as problems, and reports whether there were none.
func (c *checks) passed(name string, err error) bool {
	if err != nil {
		for _, d := range envelope.Classify(err, envelope.Failed).Diagnostics() {
			c.add(setup.Problem, name, "%s", d.Message)
		}
	}
	return err == nil
}

// Examine implements setup.Home.
func (h Home) Examine(ctx context.Context) []setup.Check {
	var c checks
	reg, err := h.Resolver.Registry()
	registered := c.passed("registry", err)
	if registered {
		h.checkRegistry(&c, reg)
	}
	topology, err := h.Resolver.Topology()
	if c.passed("topology", err) {
		c.add(setup.OK, "topology", "%s mode", topology.Mode)
		h.checkCalls(ctx, &c, topology)
	}
	h.checkModes(&c)
	h.checkInstall(&c)
	if registered && topology.Mode == registry.Local {
		c = append(c, h.checkInstances(ctx, reg.Gitea)...)
	}
	if registered && topology.Mode == registry.Broker {
		h.checkInstancesThroughBroker(ctx, &c, reg.Gitea)
	}
	return c
}

func (h Home) checkRegistry(c *checks, reg registry.Registry) {
	for _, warning := range reg.Warnings {
		c.add(setup.Warning, "registry", "%s", warning.Message)
	}
	if topology, _ := h.Resolver.Topology(); len(reg.Gitea) == 0 && topology.Broker.URL != "" {
		c.add(setup.OK, "registry", "no Gitea instance is registered here, so forge commands need --instance and --repo")
	} else if len(reg.Gitea) == 0 {
		c.add(setup.Problem, "registry", "no Gitea instance is registered; add one with `mosaic init`")
	} else {
		c.add(setup.OK, "registry", "%s is valid", h.Resolver.Host.ConfigPath())
	}
}

// checkCalls makes real calls, and so tries the broker or the ledger, and the lane.
func (h Home) checkCalls(ctx context.Context, c *checks, topology registry.Topology) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	name := "ledger"
	if topology.Mode == registry.Broker {
		name = "broker"
	}
	open, err := operation.List.Call(ctx, h.Invoker, operation.ListInput{Unresolved: true})
	if !c.passed(name, err) {
		return
	}
	if len(open.Data.Items) > 0 {
		c.add(setup.Warning, name, "some writes are unresolved; see `mosaic operation list --unresolved`, and reconcile each")
	} else {
		c.add(setup.OK, name, "answers, and no write is unresolved")
	}
	if topology.Mode == registry.Broker {
		h.checkBoundary(ctx, c, topology)
		return
	}
	lanes := policy.New(policy.Packaged(), 0).Lanes()
	if lane := h.Resolver.Host.Getenv("MOSAIC_LANE"); lane != "" && !slices.Contains(lanes, strings.ToLower(lane)) {
		c.add(setup.Problem, "lane", "MOSAIC_LANE names no lane; unset it, or choose from %s", strings.Join(lanes, ", "))
	}
}

func (h Home) checkModes(c *checks) {
	host := h.Resolver.Host
	before := len(*c)
	check := func(path string, forbidden fs.FileMode, fix, risk string) {
		if info, err := host.Stat(path); err == nil && info.Mode()&forbidden != 0 {
			c.add(setup.Problem, "file modes", "other users can %s %s; run `chmod %s %s`", risk, path, fix, path)
		}
	}
	for _, path := range []string{host.ConfigDir(), host.ConfigPath(), host.UserTopologyPath(), host.CredentialsDir()} {
		check(path, 0o002, "o-w", "change")
	}
	check(host.LedgerDir(), 0o077, "700", "reach")
	files, _ := fs.ReadDir(host.FS, strings.TrimPrefix(host.CredentialsDir(), "/")) // the folder need not exist
	for _, file := range files {
		check(filepath.Join(host.CredentialsDir(), file.Name()), 0o077, "600", "read or change")
	}
	if len(*c) == before {
		c.add(setup.OK, "file modes", "only you can read your credentials")
	}
}

func (h Home) checkInstances(ctx context.Context, instances []registry.Instance) []setup.Check {
	results, jobs := make([]setup.Check, len(instances)), make([]func() error, len(instances))
	for i, instance := range instances {
		jobs[i] = func() error {
			check := &results[i]
			check.Name, check.Status = "instance "+instance.Name, setup.Problem
			endpoint := capability.Endpoint{Name: instance.CredentialName(), URL: instance.URL.Value, Overridden: instance.Overridden()}
			if token, err := (credfile.Source{Host: h.Resolver.Host}).Resolve(ctx, policy.Actor{}, endpoint); err != nil {
				check.Detail = envelope.Classify(err, "").Message
			} else {
				check.Status, check.Detail, _ = h.probe(ctx, instance.Name, endpoint.URL, token)
			}
			return nil
		}
	}
	_ = capability.Together(jobs...) // each job reports through its check
	return results
}

func (h Home) probe(ctx context.Context, instance, url string, token redact.Secret) (_ setup.Health, detail string, rejected bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	capability.Current(ctx).Masker.Add(token)
	forge := h.Connect(url, token)
	version, err := forge.Version(ctx)
	switch code := envelope.CodeOf(err); {
	case code == "credential.rejected":
		return setup.Problem, fmt.Sprintf("%s rejects the token; make a new one under Settings > Applications, and give it to `mosaic init --force --instance %s --url %[1]s`", url, instance), true
	case err != nil:
		return setup.Problem, fmt.Sprintf("no Gitea answers at %s (%s); check the URL, the network and the server", url, code), false
	}
	viewer, err := forge.Viewer(ctx)
	if err != nil {
		return setup.Warning, fmt.Sprintf("Gitea %s accepts the token, but does not say whose it is; give it the scope read:user, or a write whose reply is lost stays uncertain", version), false
	}
	return setup.OK, fmt.Sprintf("Gitea %s at %s, signed in as %s", version, url, viewer), false
}
