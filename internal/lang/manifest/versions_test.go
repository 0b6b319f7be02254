package manifest

import "testing"

func TestRustChannel(t *testing.T) {
	for text, want := range map[string]string{
		"nightly-2024-01-01\n": "nightly-2024-01-01",
		"# not nightly\n[toolchain]\nchannel = '1.80' # pinned\n": "1.80",
		"toolchain = { channel = \"beta\" }\n":                    "beta",
		"[toolchain]\npath = '/opt/rust'\n":                       "",
	} {
		if got := RustChannel([]byte(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestRequiredPython(t *testing.T) {
	for text, want := range map[string]string{
		"# requires-python = '>=3.99'\n[project]\nrequires-python = '>=3.9'\n": ">=3.9",
		"[tool.poetry.dependencies]\npython='^3.12'\n":                         "^3.12",
		"[requires]\npython_version = '3.11'\n":                                "3.11",
		"":                                                                     "",
	} {
		if got, err := RequiredPython([]byte(text)); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}
