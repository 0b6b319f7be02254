<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="2" time="0.103" timestamp="2026-12-29T23:32:52.441414+00:00" hostname="host"><testcase classname="test_a" name="test_a" time="0.006" /><testcase classname="test_a" name="test_b" time="0.001"><failure message="assert 0">&gt;   def test_b(): assert 0
                  ^^^^^^^^
E   assert 0

test_a.py:2: AssertionError</failure></testcase></testsuite></testsuites>