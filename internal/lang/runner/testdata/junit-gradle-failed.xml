<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="CalcTest" tests="3" skipped="1" failures="1" errors="0" timestamp="2026-12-29T23:35:53.522Z" hostname="host" time="0.036">
  <properties/>
  <testcase name="adds" classname="CalcTest" time="0.005"/>
  <testcase name="later" classname="CalcTest" time="0.0">
    <skipped/>
  </testcase>
  <testcase name="wrong" classname="CalcTest" time="0.013">
    <failure message="java.lang.AssertionError: expected:&lt;4&gt; but was:&lt;3&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;4&gt; but was:&lt;3&gt;
	at org.junit.Assert.fail(Assert.java:89)
	at org.junit.Assert.failNotEquals(Assert.java:835)
	at org.junit.Assert.assertEquals(Assert.java:647)
	at org.junit.Assert.assertEquals(Assert.java:633)
	at CalcTest.wrong(CalcTest.java:5)
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
