<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="CalcTest" tests="1" skipped="1" failures="0" errors="0" timestamp="2026-12-29T23:34:23.171Z" hostname="host" time="0.014">
  <properties/>
  <testcase name="later" classname="CalcTest" time="0.009">
    <skipped/>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
