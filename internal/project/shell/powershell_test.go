package shell

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/testenv"
)

// A trial is a line for PowerShell to run as the client would, and then its exit status.
type trial struct {
	Dir, Line string
	T1, T2    int
	status    int
}

// driver gives each line a runspace of its own, which is far quicker than a process.
const driver = `param($list)
$asOnWindows = {
	foreach ($pair in 'ls Get-ChildItem', 'cat Get-Content', 'rm Remove-Item', 'cp Copy-Item', 'mv Move-Item', 'ac Add-Content', 'tee Tee-Object', 'sort Sort-Object') {
		$name, $cmdlet = -split $pair
		Set-Alias $name $cmdlet
	}
	function mkdir { New-Item -ItemType Directory @args }
}
foreach ($trial in Get-Content -Raw $list | ConvertFrom-Json) {
	$env:T1, $env:T2, $env:MARKS = $trial.T1, $trial.T2, $trial.Dir
	Set-Content -LiteralPath "$list.ps1" $trial.Line
	$shell = [powershell]::Create()
	if (-not $IsWindows) { $null = $shell.AddScript($asOnWindows).AddStatement() }
	$null = $shell.AddCommand('Set-Location').AddParameter('LiteralPath', $trial.Dir).AddStatement()
	$null = $shell.AddScript("& '$list.ps1' | Out-Null; ""status $([char]36)LASTEXITCODE""")
	try { $shell.Invoke()[-1] ?? 'ended' } catch { 'ended' }
	$shell.Dispose()
}`

// runInPowerShell fills in the statuses. The programs t1 and t2 leave a file of
// their name with ".ran", and exit with the trial's T1 or T2.
func runInPowerShell(t *testing.T, trials []*trial) {
	pwsh := testenv.Need(t, "pwsh")
	home := testenv.Tree(t, map[string]string{"driver.ps1": driver})
	for _, name := range []string{"t1", "t2"} {
		file := name
		script := "#!/bin/sh\n: >\"$MARKS/%s.ran\"\necho x; echo y\nexit $%s\n"
		if platform.Windows {
			file = name + ".cmd"
			script = "@echo x>\"%%MARKS%%\\%s.ran\"\r\n@echo x\r\n@exit /b %%%s%%\r\n"
		}
		if err := os.WriteFile(filepath.Join(home, file), fmt.Appendf(nil, script, name, strings.ToUpper(name)), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	var sent []trial
	for _, trial := range trials {
		sent = append(sent, *trial)
		sent[len(sent)-1].Line += testenv.PowerShellExit
	}
	list, _ := json.Marshal(sent)
	testenv.Write(t, home, "list", string(list))
	command := exec.Command(pwsh, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", filepath.Join(home, "driver.ps1"), filepath.Join(home, "list"))
	command.Env = append(append(os.Environ(), testenv.PowerShellEnvironment()...), "HOME="+home, "PATH="+home+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := command.CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(lines) != len(trials) {
		t.Fatalf("%v: %d lines for %d trials:\n%s", err, len(lines), len(trials), output)
	}
	for i, line := range lines {
		if _, err := fmt.Sscanf(line, "status %d", &trials[i].status); err != nil {
			trials[i].status = 1 // it did not parse, or an error ended it
		}
	}
}

func TestWritesAgreeWithPowerShell(t *testing.T) {
	var trials []*trial
	var scripts []Script
	var before []map[string]string
	eachCase(t, "powershell-files.txt", func(sub *testing.T, command, want string) {
		root := sampleFiles(t)
		script := followPowerShell(command, root, true)
		if got := describe(script, root); got != want {
			sub.Errorf("got %q, want %q", got, want)
		}
		trials, scripts, before = append(trials, &trial{Dir: root, Line: command}), append(scripts, script), append(before, snapshot(t, root))
	})
	runInPowerShell(t, trials)
	for i, trial := range trials {
		if missed, unlisted := disagreements(scripts[i], trial.Dir, before[i], snapshot(t, trial.Dir)); len(missed)+len(unlisted) > 0 {
			t.Errorf("%s: PowerShell did not change %q, and also changed %q", trial.Line, missed, unlisted)
		}
	}
}

// claims spells what the exit status of a line says of a program in it.
func claims(command, root, program string) string {
	var got []string
	for _, step := range followPowerShell(command, root, true).Steps {
		if len(step.Args) > 0 && step.Args[0] == program && step.ProvenBySuccess {
			got = append(got, "proven")
		}
		if len(step.Args) > 0 && step.Args[0] == program && step.OwnsFailure {
			got = append(got, "owns")
		}
	}
	return strings.Join(got, " ")
}

func drawnPowerShell(depth int) *rapid.Generator[string] {
	leaf := rapid.SampledFrom([]string{"t1", "t2", "t1", "t2", "t1 | select -Last 1", "echo x", "Get-Item nope", "cd nope"})
	return rapid.Custom(func(r *rapid.T) string {
		form := rapid.SampledFrom([]string{"# && #", "# || #", "# && # || #", "#", "$x = #", "exit $LASTEXITCODE", "exit 1"})
		if depth > 0 {
			form = rapid.SampledFrom([]string{"@; @", "@; if ($?) { @ }", "@; if (!$?) { @ } else { @ }", "@; if ($LASTEXITCODE -ne 0) { @ }; @",
				"@; if ($LASTEXITCODE -eq 0) { @ }", "$ErrorActionPreference = 'Stop'; @; @"})
		}
		line := form.Draw(r, "form")
		for strings.Contains(line, "@") {
			line = strings.Replace(line, "@", drawnPowerShell(rapid.IntRange(0, depth-1).Draw(r, "depth")).Draw(r, "part"), 1)
		}
		for strings.Contains(line, "#") {
			line = strings.Replace(line, "#", leaf.Draw(r, "leaf"), 1)
		}
		return line
	})
}

func TestStatusClaimsHoldInPowerShell(t *testing.T) {
	const drawn = 30
	root := sampleFiles(t)
	var lines []string
	eachCase(t, "powershell-status.txt", func(t *testing.T, command, want string) {
		if got := claims(command, root, "t1"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		lines = append(lines, command)
	})
	for seed := range drawn {
		lines = append(lines, drawnPowerShell(2).Example(seed))
	}
	var trials []*trial
	for _, line := range lines {
		for bits := 0; bits < 4 && claims(line, root, "t1") != "" && (bits < 2 || strings.Contains(line, "t2")); bits++ {
			trials = append(trials, &trial{Dir: testenv.Tree(t, map[string]string{"src/a": ""}), Line: line, T1: bits & 1, T2: bits >> 1})
		}
	}
	runInPowerShell(t, trials)
	for _, trial := range trials {
		claim := claims(trial.Line, root, "t1")
		ok := trial.status == 0
		_, err := os.Stat(filepath.Join(trial.Dir, "t1.ran"))
		if speaks := (ok && strings.Contains(claim, "proven")) || (!ok && strings.Contains(claim, "owns")); speaks && (err != nil || ok != (trial.T1 == 0)) {
			t.Errorf("%+v contradicts %q", *trial, claim)
		}
	}
}

func TestPowerShellStepFields(t *testing.T) {
	root := sampleFiles(t)
	src := filepath.Join(root, "src")
	env := []string{"CI=1"}
	got := followPowerShell(`$env:ci = 1; cd src; NPM.cmd test -- .\a.js $x 2>&1 | sls fail, error | select -Last 5`, root, true).Steps
	want := []Step{
		{Args: []string{"cd", "src"}, Dir: root, Effect: ReadOnly},
		{Args: []string{"npm", "test", "--", "./a.js", "$x"}, Dynamic: true, Env: env, Dir: src, Piped: true, ProvenBySuccess: true, OwnsFailure: true},
		{Args: []string{"grep", "-iP", "-e", "fail", "-e", "error"}, Dynamic: true, Dir: src, Effect: ReadOnly, Piped: true},
		{Args: []string{"tail", "-n", "5"}, Dir: src, Effect: ReadOnly},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestOutsideWindowsRmIsAProgram(t *testing.T) {
	root := sampleFiles(t)
	if got := describe(followPowerShell("rm -rf src", root, false), root); got != "-src/" {
		t.Errorf("got %q", got)
	}
}

func TestPowerShellPastItsLimitsIsUnknown(t *testing.T) {
	for _, line := range []string{strings.Repeat("(", 1<<19), strings.Repeat(`"$(`, 1<<18), strings.Repeat("ls;", 300), strings.Repeat("a ", 1<<19), strings.Repeat("#", 2<<20)} {
		if ParsePowerShell(line, "").ReadOnly() {
			t.Errorf("%.20s... is taken to only read", line)
		}
	}
}

func FuzzPowerShell(f *testing.F) {
	for _, file := range []string{"powershell-files.txt", "powershell-status.txt"} {
		cases, _ := os.ReadFile(filepath.Join("testdata", file))
		for line := range strings.Lines(string(cases)) {
			command, _, _ := strings.Cut(line, " →")
			f.Add(strings.ReplaceAll(command, "⏎", "\n"))
		}
	}
	root := testenv.Tree(f, map[string]string{"a.txt": "", "src/c.txt": ""})
	f.Fuzz(func(t *testing.T, line string) {
		for _, write := range followPowerShell(line, root, true).Writes() {
			if !filepath.IsAbs(write.Path) {
				t.Errorf("%q is not absolute", write.Path)
			}
		}
	})
}
