package health

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// checkServiceName lets only a name through: it becomes an argument, and must be neither an option nor a pattern.
func checkServiceName(name string) error {
	plain := func(r rune) bool {
		return (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || r == '_'
	}
	if name == "" || len(name) > 200 || !plain(rune(name[0])) ||
		strings.ContainsFunc(name, func(r rune) bool { return !plain(r) && !strings.ContainsRune(".@:-", r) }) {
		return fmt.Errorf("%q is not a service's name; give one such as nginx or postgresql@16-main, never a command", name)
	}
	return nil
}

// ask runs a known program without a shell.
func ask(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.WaitDelay = time.Second
	output, err := command.Output()
	return string(output), err
}

// service asks the system's service manager and, if that does not know the name, looks for a process.
func service(ctx context.Context, name string) (State, string) {
	manager := systemd
	switch runtime.GOOS {
	case "darwin":
		manager = launchd
	case "windows":
		manager = windowsService
	}
	if state, detail := manager(ctx, name); state != Unknown {
		return state, detail
	}
	return process(ctx, name)
}

func systemd(ctx context.Context, name string) (State, string) {
	output, err := ask(ctx, "systemctl", "show", "--property=LoadState,ActiveState,SubState", "--", name)
	unit := map[string]string{}
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		unit[key] = value
	}
	detail := fmt.Sprintf("systemd: %s (%s)", unit["ActiveState"], unit["SubState"])
	switch {
	case err != nil || unit["ActiveState"] == "" || unit["LoadState"] == "not-found":
		return Unknown, ""
	case unit["ActiveState"] == "active" || unit["ActiveState"] == "reloading":
		return Up, detail
	}
	return Down, detail
}

func launchd(ctx context.Context, name string) (State, string) {
	switch output, err := ask(ctx, "launchctl", "list", name); {
	case err != nil:
		return Unknown, ""
	case strings.Contains(output, `"PID"`):
		return Up, "launchd: running"
	}
	return Down, "launchd: not running"
}

func windowsService(ctx context.Context, name string) (State, string) {
	switch output, err := ask(ctx, "sc.exe", "query", name); {
	case err != nil:
		return Unknown, ""
	case strings.Contains(output, " RUNNING"):
		return Up, "service: running"
	}
	return Down, "service: not running"
}

func process(ctx context.Context, name string) (State, string) {
	// Linux keeps only the start of a process's name.
	const maxLengthOnLinux = 15
	if runtime.GOOS == "linux" {
		name = name[:min(len(name), maxLengthOnLinux)]
	}
	_, err := ask(ctx, "pgrep", "-x", strings.ReplaceAll(name, ".", `\.`))
	var exit *exec.ExitError
	switch {
	case err == nil:
		return Up, "a process of that name runs"
	case ctx.Err() != nil:
		return Unknown, "no answer in time"
	case errors.As(err, &exit) && exit.ExitCode() == 1:
		return Down, "no service or process has that name"
	}
	return Unknown, "no service has that name, and pgrep could not look for a process"
}
