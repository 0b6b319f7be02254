package php

import (
	"cmp"
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/toolchain"
	"chainguard/internal/project/workspace"
)

// The table combines three installations: NEWEST_PHP; the php on the PATH, which should have every
// available extension; and OTHER_PHP, for the extensions that conflict with those.
//go:generate go run ../code/toolchain/gentable builtins.table $NEWEST_PHP describe.php php $OTHER_PHP

//go:embed builtins.table
var builtinsTable string

//go:embed describe.php
var describeScript string

// builtins are the names that PHP and its extensions define. The embedded table is searched
// first, because the production server may have extensions that this machine lacks. The
// user's PHP is run only for names that the table does not have.
type builtins struct {
	table     *code.Def
	installed func() *code.Def // nil without PHP
}

type builtinsKey struct{}

func builtinsFor(project *index.Project) *builtins {
	return workspace.Shared(project.Workspace, builtinsKey{}, func() *builtins {
		return &builtins{
			table: code.FromTable("", builtinsTable, true).Root,
			installed: sync.OnceValue(func() *code.Def {
				// php.ini is needed for its extensions, but must not run or print anything.
				run := []string{
					"-d", "auto_prepend_file=", "-d", "opcache.enable_cli=0", "-d", "display_errors=0",
					"-d", "log_errors=0", "-r",
				}
				php := toolchain.Find(project, "php", append(run, `echo PHP_VERSION, implode(' ', get_loaded_extensions());`)...)
				return php.Table(true, append(run, strings.TrimPrefix(describeScript, "<?php"))...)
			}),
		}
	})
}

func lookIn(table *code.Def, full string, accept func(*code.Def) bool) *code.Def {
	if table == nil {
		return nil
	}
	return cmp.Or(code.Filter(table.Lookup(full), accept)...)
}

func isBuiltin(def *code.Def) bool { return def.File.Path == "" }

// mayHaveMethod reports whether another version or driver gives a built-in class the method.
func (b *builtins) mayHaveMethod(class *code.Def, name string) bool {
	if class.Name == "PDO" && hasAnyPrefix(strings.ToLower(name), "sqlite pgsql") {
		return true
	}
	installed := lookIn(b.installed(), class.Name, isClass)
	if installed == nil {
		return class.Has(flagOwnVersion)
	}
	return len(installed.Lookup(name)) > 0
}

// classesWithMethod lists the built-in classes that declare a method of that name.
func classesWithMethod(name string) (classes []string) {
	rows := strings.Split(builtinsTable, "/\t"+strings.ToLower(name)+"\tmethod")
	for _, before := range rows[:len(rows)-1] {
		classes = append(classes, before[strings.LastIndexByte(before, '/')+1:])
	}
	return classes
}

func (b *builtins) knowsExtension(requirement string) bool {
	return len(b.table.Lookup(requirement)) > 0 || (b.installed() != nil && len(b.installed().Lookup(requirement)) > 0)
}

// isOutsideTable reports whether a name is one that a current PHP command line on Linux cannot list:
// those of web servers, Windows, database vendors, profilers, and PHP 5 and 7.
func isOutsideTable(name string, class bool) bool {
	name = strings.ToLower(name)
	if class {
		return slices.Contains(strings.Fields("com dotnet variant com_exception event thread threaded worker pool volatile"), name) ||
			hasAnyPrefix(name, "oci mongo swoole yaf_ yar_ v8js apciterator eventbase eventconfig evloop evtimer sphinxclient zookeeper")
	}
	const removed = "each create_function money_format ezmlm_hash fgetss gzgetss hebrevc convert_cyr_string restore_include_path " +
		"get_magic_quotes_gpc get_magic_quotes_runtime set_magic_quotes_runtime magic_quotes_runtime read_exif_data image2wbmp " +
		"png2wbmp jpeg2wbmp is_real ldap_sort ldap_connect_wallet ldap_exop_sync split spliti sql_regcase " +
		"call_user_method call_user_method_array " +
		"session_register session_unregister session_is_registered getallheaders virtual imagegrabscreen imagegrabwindow " +
		"zend_thread_id setproctitle setthreadtitle go"
	const prefixes = "apache_ fastcgi_ fpm_ litespeed_ frankenphp_ phpdbg_ sapi_windows_ com_ variant_ win32_ wincache_ " +
		"oci sqlsrv_ mssql_ db2_ ibase_ fbird_ cubrid_ sybase_ sasql_ dbase_ mysql_ ereg mbereg apc_ xcache_ eaccelerator_ zend_shm_ " +
		"newrelic_ xhprof_ tideways_ xdebug_ blackfire_ dd_trace swoole_ uv_ eio_ event_ inotify_ uopz_ runkit geoip_ rar_ " +
		"brotli_ zstd_ lz4_ lzf_ snappy_ xdiff_ xattr_ wddx_ recode radius_ svn_ trader_ stats_ ioncube_ " +
		"simdjson_ ldap_control_paged_ pcntl_"
	return slices.Contains(strings.Fields(removed), name) || hasAnyPrefix(name, prefixes)
}

// globalNames yields the table's functions and classes without decoding their rows.
func globalNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for row := range strings.Lines(builtinsTable) {
			rest, global := strings.CutPrefix(row, "/\t")
			if name, _, _ := strings.Cut(rest, "\t"); !global || !yield(name) {
				return
			}
		}
	}
}
