// Package testbed runs real registry and git servers on loopback, for the tests, the
// demo and the benchmarks. It also finds the programs and the corpus that tests need.
package testbed
