package testenv

// PowerShellExit is what Claude Code appends to a line of its PowerShell tool.
const PowerShellExit = "\n; $_ec = if ($null -ne $LASTEXITCODE) { $LASTEXITCODE } elseif ($?) { 0 } else { 1 }\n; exit $_ec"

// PowerShellEnvironment keeps pwsh off the network, and independent of the system's ICU.
func PowerShellEnvironment() []string {
	return []string{"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
}
