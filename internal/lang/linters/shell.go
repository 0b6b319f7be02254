package linters

func shellcheck() *Recipe {
	return &Recipe{
		extensions: ".sh .bash",
		// Few projects have its own file, so it also counts if they run it.
		configs: []string{".shellcheckrc", "shellcheckrc", ".pre-commit-config.yaml:shellcheck", "Makefile:shellcheck",
			".gitlab-ci.yml:shellcheck", ".github/workflows/*:shellcheck"},
		programs: []string{"shellcheck"}, arguments: "--format=gcc", read: readShellCheck,
	}
}

func readShellCheck(output string, exit int) ([]Problem, bool) {
	problems, found := readLines(output, exit)
	for i, p := range problems {
		problems[i].Halts = isOneOf(p.Code, "SC1072 SC1073")
		// It does not know the script's shell, which the project may give on the command line.
		if isOneOf(p.Code, "SC1008 SC1071 SC2148") {
			problems[i].Level = Doubtful
		}
	}
	return problems, found
}
