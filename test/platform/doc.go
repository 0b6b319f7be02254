// Package platform plays one whole task through a bundle's programs, on whatever
// system runs the test. It needs git, Node.js and PowerShell 7, but no sh.
//
// CHAINGUARD_TEST_BUNDLE names an unpacked bundle; the default is the built
// checkout. CHAINGUARD_TEST_WRAPPER is a command, such as "qemu-aarch64 -L DIR",
// through which the bundle's programs are run.
package platform
