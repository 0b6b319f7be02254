package runner

import (
	"slices"
	"strings"
)

// CompileErrors returns the first errors that a compiler reported in the output of the named runner, each with its file.
func CompileErrors(name, output string) []Failure {
	// Maven's parser reads compile errors only if it has seen no failing test.
	lines := slices.DeleteFunc(CleanLines(output), func(line string) bool { return strings.Contains(line, "<<< ") })
	return slices.DeleteFunc(runnerNamed(name).parse(lines).failures, func(failure Failure) bool {
		rust := strings.HasPrefix(failure.Name, "error[")
		dotnet := len(failure.Name) > 2 && listed("CS FS BC", failure.Name[:2]) && isNumber(failure.Name[2:])
		return failure.File == "" || (failure.Name != "error" && !rust && !dotnet)
	})
}
