package wiring

import (
	"context"

	"github.com/mosaicstack/mosaic/adapter/gitea"
	"github.com/mosaicstack/mosaic/capability"
)

func (s Shared) forgePorts() capability.Ports {
	return capability.Ports{capability.Provide(s.openGitea)}
}

// openGitea connects to the instance in the target, which is the one that policy saw.
func (s Shared) openGitea(ctx context.Context, call *capability.Invocation) (*gitea.Client, error) {
	reg, err := s.Resolver.Registry()
	if err != nil {
		return nil, err
	}
	call.Add(reg.Warnings...)
	instance, err := reg.Instance(call.TargetText("instance"))
	if err != nil {
		return nil, err
	}
	token, err := call.Credential(ctx, capability.Endpoint{Name: instance.CredentialName(), URL: instance.URL.Value, Overridden: instance.Overridden()})
	if err != nil {
		return nil, err
	}
	return gitea.New(s.HTTP, instance.URL.Value, token), nil
}
