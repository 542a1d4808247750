// Package architecture holds the test that keeps mosaic's import rules.
package architecture
