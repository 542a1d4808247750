package mosaic

import (
	"context"
	"maps"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/adapter/gitea"
	"github.com/mosaicstack/mosaic/adapter/home"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/setup"
)

// seatPorts returns the providers for what touches the caller's own files.
func (c *Client) seatPorts() capability.Ports {
	connect := func(url string, token redact.Secret) home.Prober { return gitea.New(c.http, url, token) }
	dial := func(socket string) capability.Invoker {
		return broker.New(broker.Config{Socket: socket, Catalog: c.catalog})
	}
	return capability.Ports{
		capability.Provide(func(ctx context.Context, call *capability.Invocation) (home.Home, error) {
			installer, err := capability.Open[install.Installer](ctx, call)
			return home.Home{Resolver: c.resolver, Connect: connect, Invoker: c, Broker: dial, Installer: installer}, err
		}),
		capability.Provide(openWizard),
		capability.Supply(c.resolver),
		capability.Supply(c.checkout),
		capability.Supply(c.workplace()),
	}
}

func openWizard(ctx context.Context, call *capability.Invocation) (w setup.Wizard, err error) {
	if w.Home, err = capability.Open[setup.Home](ctx, call); err == nil {
		w.Installer, err = capability.Open[install.Installer](ctx, call)
	}
	return w, err
}

// complete fills in the instance and repository that a call left out. It happens on
// the caller's side, because a broker never sees a working directory.
func (c *Client) complete(ctx context.Context, d *capability.Definition, req *envelope.Request) (warnings []envelope.Diagnostic, err error) {
	missing := func(name string) bool {
		f, _ := d.Field(name)
		return f.Inferred && req.Target[name] == nil
	}
	if d == nil || !missing("instance") && !missing("repo") {
		return nil, nil
	}
	reg, err := c.resolver.Registry()
	if err != nil {
		return nil, err
	}
	target := envelope.Scalars{}
	maps.Copy(target, req.Target)
	if missing("repo") {
		given, _ := target["instance"].(string)
		declared, err := c.checkout.Infer(ctx, reg, given)
		if err != nil {
			return reg.Warnings, err
		}
		target["instance"], target["repo"] = declared.Instance, declared.FullName
	} else {
		only, err := reg.Instance("")
		if err != nil {
			return reg.Warnings, err
		}
		target["instance"] = only.Name
	}
	req.Target = target
	return reg.Warnings, nil
}
