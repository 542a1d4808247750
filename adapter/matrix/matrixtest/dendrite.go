// Package matrixtest runs a private Dendrite, the Matrix homeserver.
package matrixtest

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

// settings keep the server to itself: by default it would name outside servers.
const settings = `version: 2
global:
  server_name: localhost
  private_key: key.pem
  disable_federation: true
  trusted_third_party_id_servers: []
  report_stats: {enabled: false}
  jetstream: {storage_path: ./jetstream}
client_api: {registration_disabled: false, guests_disabled: true, rate_limiting: {enabled: false}}
federation_api: {database: {connection_string: "file:federation.db"}, key_perspectives: []}
media_api: {database: {connection_string: "file:media.db"}, base_path: ./media}
user_api: {account_database: {connection_string: "file:user.db"}, bcrypt_cost: 4}
logging: [{type: std, level: error}]
`

// Server is a running Dendrite.
type Server struct {
	URL string

	dir, address string
	http         *httpx.Client
	process      *exec.Cmd
}

// Start runs the dendrite on PATH in dir, which must be empty. The caller must Stop it.
func Start(ctx context.Context, dir string) (*Server, error) {
	address, err := loopback.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + address, dir: dir, address: address, http: httpx.New(httpx.Options{})}
	config := settings
	for _, part := range []string{"key_server", "room_server", "sync_api", "relay_api", "mscs"} {
		config += fmt.Sprintf("%s: {database: {connection_string: \"file:%[1]s.db\"}}\n", part)
	}
	key := pem.EncodeToMemory(&pem.Block{Type: "MATRIX PRIVATE KEY", Headers: map[string]string{"Key-ID": "ed25519:test"}, Bytes: []byte(rand.Text() + rand.Text())[:32]})
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "dendrite.yaml"), []byte(config), 0o600), os.WriteFile(filepath.Join(dir, "key.pem"), key, 0o600),
	); err != nil {
		return nil, err
	}
	return s, s.Resume(ctx)
}

// Resume starts a stopped server again, on the same address and data.
func (s *Server) Resume(ctx context.Context) error {
	s.process = exec.CommandContext(context.WithoutCancel(ctx), "dendrite", "-config", "dendrite.yaml", "-http-bind-address", s.address, "-really-enable-open-registration")
	s.process.Dir = s.dir
	if err := s.process.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if reply, err := s.http.Write(ctx, httpx.Request{Method: http.MethodGet, URL: s.URL + "/_matrix/client/versions"}); err == nil && reply.OK() {
			return nil
		}
	}
	s.Stop()
	return errors.New("dendrite did not start to answer within a minute")
}

// Stop kills the server.
func (s *Server) Stop() {
	if s.process.Process != nil {
		_, _ = s.process.Process.Kill(), s.process.Wait()
	}
	s.http.Close()
}
