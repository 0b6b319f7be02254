package python

import (
	"path"
	"strings"
)

// isSuppliedByHost reports whether IPython, Jupyter, gettext or a type checker provides the name.
func isSuppliedByHost(name string) bool {
	switch name {
	case "get_ipython", "display", "get_config", "load_subconfig", "_", "ngettext", "pgettext", "reveal_type", "reveal_locals":
		return true
	}
	return false
}

func isPython2Builtin(name string) bool {
	switch name {
	case "unicode", "unichr", "basestring", "long", "xrange", "raw_input", "execfile",
		"file", "buffer", "cmp", "reload", "reduce", "apply", "intern":
		return true
	}
	return false
}

// mayBeIncluded reports whether a file looks like configuration, which is often executed with names already defined.
func mayBeIncluded(file string) bool {
	folder, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	last := name[strings.LastIndexAny(name, "._-")+1:]
	return last == "settings" || last == "conf" || last == "config" || last == "configuration" ||
		strings.HasPrefix(name, "settings_") || strings.Contains("/"+folder, "/settings/")
}

func holdsSamples(folder string) bool {
	switch strings.TrimSuffix(folder, "s") {
	case "example", "sample", "demo", "test", "doc", "benchmark":
		return true
	}
	return false
}

// isMockMember reports whether the name is an attribute of unittest.mock.Mock. A test may
// have replaced any object with a mock.
func isMockMember(name string) bool {
	switch name {
	case "assert_called", "assert_called_once", "assert_called_with", "assert_called_once_with", "assert_any_call",
		"assert_has_calls", "assert_not_called", "assert_awaited", "assert_awaited_once", "assert_awaited_with",
		"assert_awaited_once_with", "assert_any_await", "assert_has_awaits", "assert_not_awaited",
		"reset_mock", "configure_mock", "attach_mock", "mock_add_spec", "return_value", "side_effect":
		return true
	}
	return false
}

func variesByPlatform(module string) bool {
	switch module {
	case "os", "sys", "socket", "signal", "select", "selectors", "time", "asyncio", "ssl", "mmap", "errno",
		"resource", "fcntl", "termios", "socketserver", "readline", "locale":
		return true
	}
	return false
}

// isPlatformMember reports whether the standard library has the name only on Windows, macOS, BSD or
// Android, or in a special mode. Names that only Linux has are in the embedded table.
func isPlatformMember(name string) bool {
	switch name {
	case "startfile", "add_dll_directory", "get_handle_inheritable", "set_handle_inheritable", "listdrives", "listmounts", "listvolumes",
		"chflags", "lchflags", "lchmod", "plock", "getwindowsversion", "getandroidapilevel", "gettotalrefcount", "getobjects",
		"frozen", "winver", "dllhandle", "ps1", "ps2", "last_type", "last_value", "last_traceback", "last_exc", "tracebacklimit",
		"windll", "oledll", "WinDLL", "OleDLL", "WinError", "WINFUNCTYPE", "HRESULT", "FormatError", "GetLastError", "COMError",
		"get_last_error", "set_last_error", "find_msvcrt", "STARTUPINFO", "Handle", "kqueue", "kevent", "devpoll", "KqueueSelector",
		"DevpollSelector", "ProactorEventLoop", "IocpProactor", "WindowsSelectorEventLoopPolicy", "WindowsProactorEventLoopPolicy",
		"fromshare", "share", "ioctl", "enum_certificates", "enum_crls", "PipeConnection":
		return true
	}
	// Upper-case names are constants, which vary the most between platforms.
	return name == strings.ToUpper(name)
}
