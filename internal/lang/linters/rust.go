package linters

import "strings"

func cargoCheck() *Recipe {
	return &Recipe{
		// Cargo gives paths from the workspace's root. It may write the lock file, and a build script anything.
		extensions: ".rs", configs: []string{"Cargo.toml"}, workspaces: []string{"Cargo.lock", "Cargo.toml:[workspace"}, writes: []string{"*"},
		programs: []string{"cargo"}, loadsCode: true,
		arguments: "check --workspace --all-targets --offline --message-format=json", read: readCargo,
		calls: func(j Job) []Call {
			return []Call{{Env: []string{"CARGO_TARGET_DIR=" + j.Cache, "CARGO_BUILD_BUILD_DIR=" + j.Cache, "RUSTUP_AUTO_INSTALL=0"}}}
		},
	}
}

func readCargo(output string, exit int) (problems []Problem, found bool) {
	found = exit == 0
	for _, document := range documents(output) {
		span := document.Get("message.spans.#(is_primary==true)")
		// An error inside a macro belongs to the place that uses it.
		for span.Get("expansion.span").Exists() {
			span = span.Get("expansion.span")
		}
		if !span.Exists() {
			continue
		}
		text := document.Get("message.message").Str
		if label := span.Get("label").Str; label != "" {
			text += ": " + label
		}
		isError := strings.HasPrefix(document.Get("message.level").Str, "error")
		found = found || isError
		problems = append(problems, Problem{
			Path: span.Get("file_name").Str, Line: number(span, "line_start"), Column: number(span, "column_start"),
			Code: document.Get("message.code.code").Str, Text: text, Level: errorIf(isError), Halts: isError,
		})
	}
	return problems, found
}
