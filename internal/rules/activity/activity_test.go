package activity

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/hook/claudecode"
)

func TestCallsFitTheirPatterns(t *testing.T) {
	for _, c := range []struct{ tool, input, fits, misses string }{
		{"Bash", `{"command":"make && git -C x commit -m y"}`, "* Bash git:commit bash:git git git:* GIT", "git:x gi git:push"},
		{"Bash", `{"command":"echo git commit; cat main.tf"}`, "bash:echo", "git bash:git terraform"},
		{"Bash", `{"command":"sudo docker --context a compose up; az group list"}`, "docker:compose azure:* az:group", "docker:a"},
		{"Bash", `{"command":"rtk git -C x push; uv run python -m alembic upgrade"}`, "git:push bash:rtk alembic:upgrade", "git:x"},
		{"Bash", `{"command":"echo x >> infra/a.tf; sed -i s/a/b/ q.sql"}`, "terraform sql:*", "docker"},
		{"PowerShell", `{"command":"cd src; & git.exe commit -m @'\nit's; docker up\n'@"}`, "Bash PowerShell git:commit", "docker"},
		{"Edit", `{"file_path":"/p/main.tf"}`, "terraform terraform:* Edit", "Write bash"},
		{"Write", `{"file_path":"C:\\p\\Dockerfile"}`, "docker", "git"},
		{"mcp__dokuwiki__save_page", `{}`, "dokuwiki dokuwiki:save_page dokuwiki:save*", "dokuwiki:get"},
		{"mcp__plugin_tools_wiki__get", `{}`, "wiki:get", "tools"},
	} {
		names := OfCall(claudecode.DecodeCall("", c.tool, c.input), "/p").View().Names
		for entries, want := range map[string]bool{c.fits: true, c.misses: false} {
			for _, entry := range strings.Fields(entries) {
				if _, got := Fits([]string{entry}, names); got != want {
					t.Errorf("%s on %v: got %v", entry, names, got)
				}
			}
		}
	}
}

func TestAPowerShellLineIsReadPipelineByPipeline(t *testing.T) {
	const removal = "gci *.log | Remove-Item -Force"
	texts := Activity{Tool: "PowerShell", Text: "git commit -m 'no push'; " + removal}.View().Texts
	if !slices.ContainsFunc(texts, func(text Text) bool { return text.Body == removal && !text.Chain }) {
		t.Errorf("got %+v", texts)
	}
	for _, text := range texts {
		if at := strings.Index(text.Body, "push"); at >= 0 && !text.Mentioned(at, at+len("push")) {
			t.Errorf("the message in %q is no mention", text.Body)
		}
	}
}
