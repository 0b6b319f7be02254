// Package bundle tests the plugin as a whole: its manifests, its launcher, and
// what each executable links.
package bundle
