// Package client drives the real Claude Code client, with the plugin really
// installed, against a scripted model on loopback.
//
//	box := client.New(t, map[string]string{"src/a.go": "package a\n"})
//	session := box.Start()
//	turn := session.Prompt("Add b",
//		client.Write(box.Path("src/b.go"), "package a\nfunc {"),
//		client.Say("Done."))
//	turn.After(0).Has("src/b.go:2")
//	turn.Shown.Has("1 open")
//
// The client is the pinned copy that ".ci/run --install-only" fetches, or the
// one named by CHAINGUARD_TEST_CLAUDE. The PATH is never searched, and the client
// inherits nothing from the environment, so a developer's own is left alone.
package client
