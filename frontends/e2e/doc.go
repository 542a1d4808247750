// Package e2e tests the built binaries against real services. Run it with `make e2e`,
// which builds and installs them; a missing one fails the tests and never skips them.
package e2e
