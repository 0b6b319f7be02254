package scenario

func undoLimits() map[string]pastLimit {
	return map[string]pastLimit{
		"A file copied in case a call changes it": func(p *tester, n int) {
			p.putEmpty("a.bin", n)
			must(p.Bash("echo more >> a.bin"))
			p.sees(p.run("undo"), "Kept a.bin: there is no copy")
		},
		"Files copied in case a call changes them": func(p *tester, n int) {
			p.putMany(n, ".py")
			p.putEmpty("a.bin", 1000)
			must(p.Bash("ls | grep bin | xargs truncate -s 0")) // a file that the command mentions is always copied
			p.sees(p.run("undo", "a.bin"), "Kept a.bin: there is no copy")
		},
		"A file copied before it is discarded": func(p *tester, n int) {
			p.putEmpty("a.bin", n)
			p.sees(must(p.Bash("rm a.bin")).String(), "No copy could be kept of a.bin")
		},
	}
}
