// Package packages finds imports that no manifest accounts for, and package
// names about to be installed that are nearly those of other packages.
package packages
