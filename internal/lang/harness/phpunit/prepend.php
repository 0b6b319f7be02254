<?php

// PHP runs this before every script of a run. It gives the test runner its options, and records the files that
// were loaded and the lines that ran.

namespace Chainguard;

function output(string $extension): string
{
    return __DIR__ . '/' . getmypid() . '.' . $extension;
}

/** @param string[] $arguments */
function hasOption(array $arguments, string $prefix): bool
{
    return (bool) preg_grep('/^' . $prefix . '/', $arguments);
}

/**
 * @param string[] $arguments
 * @return string[]
 */
function withOptions(array $arguments, bool $measuring): array
{
    $kept = [];
    foreach ($arguments as $i => $argument) {
        if (!preg_match('/^--(stop-on-|bail$|log-junit)/', $argument) && ($arguments[$i - 1] ?? '') !== '--log-junit') {
            $kept[] = $argument;
        }
    }
    $options = ['--log-junit', output('junit')];
    if (getenv('CHAINGUARD_PHP_FILTER') && !hasOption($kept, '--filter')) {
        array_push($options, '--filter', getenv('CHAINGUARD_PHP_FILTER'));
    }
    if ($measuring && !hasOption($kept, '--no-coverage')) {
        $options[] = '--no-coverage'; // a report that the configuration asks for would clear our data
    }
    array_splice($kept, 1, 0, $options);
    return $kept;
}

function startMeasuring(array $files): bool
{
    if (extension_loaded('pcov')) {
        \pcov\start();
        return true;
    }
    if (!extension_loaded('xdebug')) {
        return false;
    }
    xdebug_set_filter(XDEBUG_FILTER_CODE_COVERAGE, XDEBUG_PATH_INCLUDE, $files);
    xdebug_start_code_coverage(XDEBUG_CC_UNUSED | XDEBUG_CC_DEAD_CODE);
    return true;
}

/** @return array<int, int> the last line of each statement or block's heading, by its first line */
function statements(string $file): array
{
    $starts = [T_VARIABLE, T_STRING, T_RETURN, T_IF, T_THROW, T_ECHO, T_FOREACH, T_FOR, T_WHILE, T_SWITCH, T_UNSET, T_YIELD, T_NEW];
    $found = [];
    $line = 1;
    $first = null;
    $between = true;
    foreach (token_get_all((string) file_get_contents($file)) as $token) {
        [$kind, $text] = is_array($token) ? $token : [$token, $token];
        if (in_array($kind, [';', '{', '}', T_OPEN_TAG], true)) {
            if ($first !== null) {
                $found[$first] = $line;
            }
            $first = null;
            $between = true;
        } elseif ($between && !in_array($kind, [T_WHITESPACE, T_COMMENT, T_DOC_COMMENT], true)) {
            $first = in_array($kind, $starts, true) ? $line : null;
            $between = false;
        }
        $line += substr_count($text, "\n");
    }
    return $found;
}

/** @param array<int, int>|null $lines 1 for a line that ran and -1 for one that did not, or null for a file that was never loaded */
function lcov(string $file, ?array $lines): string
{
    $text = "SF:$file\n";
    foreach (statements($file) as $first => $last) {
        $states = $lines === null ? [-1] : array_intersect_key($lines, array_flip(range($first, $last)));
        if ($states && max($states) >= -1) {
            $text .= "DA:$first," . (max($states) > 0 ? 1 : 0) . "\n";
        }
    }
    return $text;
}

/** @param string[] $files */
function writeLines(array $files, bool $isRunner): void
{
    $measured = extension_loaded('pcov') ? \pcov\collect(\pcov\inclusive, $files) : xdebug_get_code_coverage();
    $text = '';
    foreach ($files as $file) {
        if (isset($measured[$file])) {
            $text .= lcov($file, $measured[$file]);
        } elseif ($isRunner && preg_match('/(?<!\.blade)\.php$/', $file) && is_file($file) && !in_array($file, get_included_files(), true)) {
            $text .= lcov($file, null);
        }
    }
    file_put_contents(output('lcov'), $text);
}

(static function (): void {
    $arguments = $_SERVER['argv'] ?? [];
    // Only the outermost runner gets options: not ParaTest's workers, nor a runner that a test starts.
    $isRunner = preg_match('/^(phpunit|simple-phpunit|pest|paratest)([-.].*)?$/', basename($arguments[0] ?? ''))
        && !getenv('CHAINGUARD_PHP_RUNNER');
    $files = file(__DIR__ . '/cover.txt', FILE_IGNORE_NEW_LINES);
    $measuring = $isRunner ? !hasOption($arguments, '--coverage') : getenv('CHAINGUARD_PHP_RUNNER') === 'measuring';
    $measuring = $measuring && $files && extension_loaded('tokenizer') && startMeasuring($files);
    if ($isRunner) {
        $_SERVER['CHAINGUARD_PHP_RUNNER'] = $_ENV['CHAINGUARD_PHP_RUNNER'] = $measuring ? 'measuring' : 'plain';
        putenv('CHAINGUARD_PHP_RUNNER=' . $_ENV['CHAINGUARD_PHP_RUNNER']);
        $GLOBALS['argv'] = $_SERVER['argv'] = withOptions($arguments, $measuring);
        $GLOBALS['argc'] = $_SERVER['argc'] = count($_SERVER['argv']);
        touch(output('junit')); // it stays empty if the process dies
    }
    register_shutdown_function(static function () use ($files, $measuring, $isRunner): void {
        file_put_contents(output('loaded'), implode("\n", get_included_files()));
        if ($measuring) {
            writeLines($files, $isRunner);
        }
    });
})();
