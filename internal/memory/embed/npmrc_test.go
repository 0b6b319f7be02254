package embed

import (
	"testing"

	"chainguard/internal/base/testenv"
)

func TestNpmRegistry(t *testing.T) {
	const mirror = "https://mirror.example/npm"
	for _, c := range []struct{ npmrc, variable, want string }{
		{"", "", "https://registry.npmjs.org"},
		{"\ufeffregistry = \"" + mirror + "/\" ; ours\r\n", "", mirror},
		{"registry=old\nregistry=" + mirror + "\n#registry=off\n@scope:registry=other", "", mirror},
		{"registry=https://${MIRROR_HOST}/npm", "", mirror},
		{"registry=other", mirror, mirror},
	} {
		home := testenv.Tree(t, map[string]string{".npmrc": c.npmrc})
		for _, name := range []string{"npm_config_registry", "npm_config_userconfig", "NPM_CONFIG_USERCONFIG"} {
			t.Setenv(name, "")
		}
		t.Setenv("HOME", home)
		t.Setenv("USERPROFILE", home)
		t.Setenv("MIRROR_HOST", "mirror.example")
		t.Setenv("NPM_CONFIG_REGISTRY", c.variable)
		if got, err := npmRegistry(); got != c.want || err != nil {
			t.Errorf("%q: got %q, %v", c.npmrc, got, err)
		}
	}
}
