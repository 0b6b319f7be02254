// Package desktop starts the server as Claude Desktop does: from the bundle or the
// config, in a folder that is no project, with next to no environment and no hooks.
// The client is the official TypeScript one, and the bundle's tool is the official one.
package desktop
