package claudemd

import (
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// Putting the block in gives one current block, once; taking it out leaves a file without one as it was.
func FuzzBlocks(f *testing.F) {
	testenv.Seed(f, "# Mine\n\n```\n"+endMarker+"\n```\nText", "\ufeffa\r\n"+startMarker("generic")+"\r\nold\r\n"+endMarker+"\r\nb\r\n", "\xff\xfea\x00\n\x00",
		"<!-- CHAINGUARD-MANDATORY-START v6 -->\nold\n<!-- CHAINGUARD-MANDATORY-END -->\n")
	path := filepath.Join(f.TempDir(), "CLAUDE.md")
	f.Fuzz(func(t *testing.T, text string) {
		once, err := edited(t, path, text, put)
		if err != nil {
			if once != text {
				t.Errorf("%v, yet the file became %q", err, once)
			}
			return
		}
		if twice, err := edited(t, path, once, put); err != nil || twice != once {
			t.Fatalf("%q became %q, %v", once, twice, err)
		}
		hadBlock := strings.Contains(strings.ToLower(strings.ReplaceAll(text, "\x00", "")), "chainguard")
		if without, err := edited(t, path, once, (*File).Remove); err != nil || (!hadBlock && without != text && len(text) > len("\ufeff")) {
			t.Errorf("without the block it is %q, %v", without, err)
		}
	})
}
