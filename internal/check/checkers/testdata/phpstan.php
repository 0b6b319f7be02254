#!/usr/bin/env php
<?php
// Stands in for PHPStan, whose JSON it imitates. A comment "error: TEXT" is an
// error on its line; FILE and LINE in the text are filled in. "needs: WORD in FILE" is one if that file lacks the word.

// Laravel's PAO would replace the report with its own.
if (!isset($_SERVER['PAO_DISABLE'])) {
    exit('{"result":"failed"}');
}
fwrite(STDERR, "Note: Using configuration file {x}.\n");
$files = [];
foreach (array_slice($argv, array_search('--', $argv, true) + 1) as $path) {
    $path = realpath($path);
    foreach (file($path) as $i => $line) {
        if (!preg_match('~// (error|trait|needs|print): (.*)~', $line, $match)) {
            continue;
        }
        $text = strtr(trim($match[2]), ['FILE' => $path, 'LINE' => $i + 1]);
        $message = ['message' => $text, 'line' => $i + 1, 'ignorable' => true, 'identifier' => 'method.notFound'];
        if ($match[1] === 'print') {
            echo $text;
            exit(1);
        } elseif ($match[1] === 'needs') {
            [$word, $other] = explode(' in ', $text);
            if (!str_contains(file_get_contents($other), $word)) {
                $files[$path]['messages'][] = $message;
            }
        } elseif ($match[1] === 'trait') {
            $files["$path (in context of class A)"]['messages'][] = $message;
            $files["$path (in context of class B)"]['messages'][] = $message;
        } else {
            $files[$path]['messages'][] = $message;
        }
    }
}
echo json_encode(['totals' => ['errors' => 0, 'file_errors' => count($files)], 'files' => $files, 'errors' => []]);
fwrite(STDERR, "Result cache was not saved {because}.\n");
exit($files ? 1 : 0);
