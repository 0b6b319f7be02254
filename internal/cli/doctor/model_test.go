package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/embed/embedtest"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

func TestAModelOrRuntimeThatWasCutShortIsAFaultThatSetupMends(t *testing.T) {
	sources := embedtest.Sources(t)
	options := embedtest.Options(t)
	options.Home = testenv.Tree(t, map[string]string{"config.yaml": "memory: {model: " + options.Model + "}"})
	t.Setenv("CHAINGUARD_HOME", options.Home)
	p, err := project.AroundReadOnly(testenv.Tree(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	want := func(level Level) {
		t.Helper()
		e := &exam{Session: session.NewReadOnly(p, ""), ctx: t.Context()}
		if e.embedding(); e.findings[0].Level != level {
			t.Fatalf("want %s, got %+v", level, e.findings)
		}
	}
	setUp := func() {
		t.Helper()
		if err := embed.Setup(t.Context(), options, sources, nil); err != nil {
			t.Fatal(err)
		}
	}
	want(Note)
	setUp()
	for _, part := range []string{"onnxruntime-*/*", "models/*/model.onnx"} {
		files, _ := filepath.Glob(filepath.Join(options.Home, "embeddings", part))
		// A new file, because this process may still have the old one mapped.
		whole, err := os.ReadFile(files[0])
		if err = errors.Join(err, textfile.Write(files[0], whole[:len(whole)/4], 0o700)); err != nil {
			t.Fatal(err)
		}
		want(Fault)
		setUp()
		want(OK)
	}
}
