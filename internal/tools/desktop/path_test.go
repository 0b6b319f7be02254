package desktop

import (
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestConfigPath(t *testing.T) {
	home := testenv.Tree(t, map[string]string{
		"store/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json": "{}",
		"unused/Packages/Claude_abc/LocalCache/Roaming/Claude/other.json":                "{}",
	})
	for _, c := range []struct{ goos, variable, value, want string }{
		{"darwin", "XDG_CONFIG_HOME", "xdg", "Library/Application Support"},
		{"linux", "", "", ".config"},
		{"linux", "XDG_CONFIG_HOME", "xdg", "xdg"},
		{"windows", "", "", "AppData/Roaming"},
		{"windows", "APPDATA", "roaming", "roaming"},
		{"windows", "LOCALAPPDATA", "store", "store/Packages/Claude_abc/LocalCache/Roaming"},
		{"windows", "LOCALAPPDATA", "unused", "AppData/Roaming"},
	} {
		got, err := configPath(c.goos, home, func(name string) string { return map[string]string{c.variable: filepath.Join(home, c.value)}[name] })
		if want := filepath.Join(home, c.want, "Claude", "claude_desktop_config.json"); got != want || err != nil {
			t.Errorf("%v: got %s, %v", c, got, err)
		}
	}
	if got, err := configPath("darwin", "", func(string) string { return "" }); err == nil {
		t.Errorf("without a home: got %s", got)
	}
}
