<?php
// Prints PHP's functions, classes and methods as rows for code.FromTable.
// Arguments name further PHP programs, whose rows are added. Runs on PHP 7.1 and later.

const FLAG_OPEN = 1;
const FLAG_FINAL = 256;
const FLAG_ABSTRACT = 512;
const FLAG_FLUENT = 2048;
const FLAG_OWN_VERSION = 4096;

function reference(string $class): string
{
    $parts = explode('\\', $class);
    return '$' . array_pop($parts) . '|c' . implode('\\', $parts);
}

function resultOf(ReflectionFunctionAbstract $function): string
{
    $type = $function->getReturnType();
    if ($type === null && PHP_VERSION_ID >= 80100) {
        $type = $function->getTentativeReturnType();
    }
    $parts = $type instanceof ReflectionUnionType ? $type->getTypes() : array_filter([$type]);
    $parts = array_values(array_filter($parts, function (ReflectionType $part): bool {
        return !$part instanceof ReflectionNamedType || !in_array($part->getName(), ['false', 'null'], true);
    }));
    return count($parts) === 1 && $parts[0] instanceof ReflectionNamedType && !$parts[0]->isBuiltin() ? $parts[0]->getName() : '';
}

function row(string $owner, string $name, string $kind, int $flags, string $type, string $bases = ''): string
{
    $key = strtolower($name);
    return rtrim(implode("\t", [$owner, $key, $kind, $flags ?: '', $key === $name ? '' : $name, $type, $bases]));
}

function classRows(string $name): Generator
{
    $class = new ReflectionClass($name);
    if (!$class->isInternal()) {
        return;
    }
    // These hand unknown calls on to another object, without __call.
    $forwards = in_array($name, ['IteratorIterator', 'RecursiveIteratorIterator', 'FFI', 'FFI\\CData', 'variant'], true);
    $flags = ($forwards ? FLAG_OPEN : 0) | ($class->isFinal() ? FLAG_FINAL : 0)
        | ($class->isAbstract() || $class->isInterface() ? FLAG_ABSTRACT : 0)
        | ($class->getExtension()->getVersion() === PHP_VERSION ? 0 : FLAG_OWN_VERSION);
    $parent = $class->getParentClass();
    $bases = $parent ? array_merge([$parent->name], array_diff($class->getInterfaceNames(), $parent->getInterfaceNames())) : $class->getInterfaceNames();
    yield row('/', $name, $class->isInterface() ? 'interface' : 'class', $flags, '', implode(' ', array_map('reference', $bases)));
    foreach ($class->getMethods() as $method) {
        if ($method->class === $class->name) {
            $result = resultOf($method);
            $fluent = in_array($result, ['static', 'self', $class->name], true);
            $type = $fluent ? '~|self' : ($result === '' ? '' : reference($result));
            yield row('/' . strtolower($name) . '/', $method->name, 'method', $fluent ? FLAG_FLUENT : 0, $type);
        }
    }
}

function allRows(array $others): Generator
{
    foreach (get_defined_functions()['internal'] as $name) {
        $result = resultOf(new ReflectionFunction($name));
        yield row('/', $name, 'function', 0, $result === '' ? '' : reference($result));
    }
    foreach (array_merge(get_declared_classes(), get_declared_interfaces()) as $name) {
        yield from classRows($name);
    }
    foreach (get_loaded_extensions() as $name) {
        yield row('/', 'ext-' . strtolower(strtr($name, ' ', '-')), 'module', 0, '');
    }
    foreach ($others as $program) {
        $rows = [];
        exec(escapeshellarg($program) . ' ' . escapeshellarg(__FILE__), $rows, $status);
        if ($status !== 0) {
            throw new RuntimeException("$program failed with status $status");
        }
        yield from $rows;
    }
}

$printed = [];
foreach (allRows(array_filter(array_slice($_SERVER['argv'] ?? [], 1))) as $row) {
    $identity = implode("\t", array_slice(explode("\t", $row), 0, 3));
    if (!isset($printed[$identity])) {
        $printed[$identity] = true;
        echo $row, "\n";
    }
}
