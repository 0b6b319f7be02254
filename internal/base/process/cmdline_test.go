package process

import "testing"

func TestLinesAreRespeltForCmd(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./...": "go test ./...",
		".venv/Scripts/python.exe -m pytest tests/": `.venv\Scripts\python.exe -m pytest tests/`,
		"cd apps/web && ./gradlew test":             `cd apps\web && .\gradlew test`,
		"cd 'my app' && vendor/bin/phpunit":         `cd "my app" && vendor\bin\phpunit`,
		`node -e "f('a') && b/c"`:                   `node -e "f('a') && b/c"`,
		"cd /d D:/shop && dotnet test /p:A=1":       "cd /d D:/shop && dotnet test /p:A=1",
	} {
		if got := forCmd(line); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
