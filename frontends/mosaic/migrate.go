package mosaic

import (
	"context"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/adapter/census"
	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/home"
	"github.com/mosaicstack/mosaic/adapter/installer"
	"github.com/mosaicstack/mosaic/adapter/legacy"
	"github.com/mosaicstack/mosaic/adapter/pinned"
	"github.com/mosaicstack/mosaic/adapter/systemd"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/framework"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/unit"
	"github.com/mosaicstack/mosaic/registry"
)

// migratePorts returns the providers for installs, pins and migration. The disk, the
// detector and the release are ports of their own, so that each can be replaced alone.
func (c *Client) migratePorts() capability.Ports {
	files := disk.Disk{Dir: c.checkout.Dir}
	return capability.Ports{
		capability.Supply(files),
		capability.Supply[reference.Detector](reference.Detect),
		capability.Supply(pinned.Trees{Disk: files}),
		capability.Supply(home.Shelf{Host: c.resolver.Host, Disk: files}),
		capability.Provide(func(context.Context, *capability.Invocation) (install.Release, error) {
			return install.Release{Version: setup.ThisBuild().Version, Files: framework.Files()}, nil
		}),
		capability.Provide(c.openInstaller),
		capability.Provide(c.openMachine),
		capability.Provide(func(context.Context, *capability.Invocation) (w integrity.Watch, err error) {
			host := c.resolver.Host
			w = integrity.Watch{Trees: pinned.Trees{Disk: files}, Comms: c, Host: host, Manager: systemd.Manager{Host: host}, Remove: files.Remove}
			w.Machine, w.Program, err = identify(host)
			return w, err
		}),
	}
}

func (c *Client) openInstaller(ctx context.Context, call *capability.Invocation) (i install.Installer, err error) {
	files, err := capability.Open[disk.Disk](ctx, call)
	if err == nil {
		i.Release, err = capability.Open[install.Release](ctx, call)
	}
	host := c.resolver.Host
	i.Layout, i.Shelf, i.Invoker = installer.Layout{Host: host, Disk: files}, home.Shelf{Host: host, Disk: files}, c
	return i, err
}

func (c *Client) openMachine(ctx context.Context, call *capability.Invocation) (m migrate.Machine, err error) {
	host := c.resolver.Host
	if err := host.CheckHome(); err != nil {
		return m, err
	}
	host.Home = disk.Real(filepath.Clean(host.Home))
	files, err := capability.Open[disk.Disk](ctx, call)
	if err != nil {
		return m, err
	}
	detect, err := capability.Open[reference.Detector](ctx, call)
	if err != nil {
		return m, err
	}
	tree := legacy.Tree{Host: host, Disk: files}
	m = migrate.Machine{
		Host: host, Catalog: c.catalog, Files: files, Shims: tree, Tree: tree,
		Census: census.Surveyor{Host: host, Detect: detect, System: registry.SystemCallerPaths()},
		Systemd: func(system bool) (migrate.Units, unit.Manager) {
			units := legacy.Units{Host: host, Disk: files, Dir: host.UserUnitsDir()}
			if system {
				units.Dir = registry.SystemUnitsDir
			}
			return units, systemd.Manager{Host: host, System: system}
		},
	}
	m.Name, m.Program, err = identify(host)
	return m, err
}

// identify returns the host's name, and the path by which generated files start mosaic.
// The one on the PATH comes first, since it is the one that an upgrade replaces.
func identify(host registry.Host) (name, program string, err error) {
	if program, err = disk.Program(host, "mosaic"); err != nil {
		program, err = os.Executable()
	}
	if err == nil {
		name, err = os.Hostname()
	}
	return name, program, err
}
