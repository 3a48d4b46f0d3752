// Package promotion decides which version runs in which environment. It is a
// pure function of a config, a lock and the time.
//
// [Promote] promotes. To carry out a person's [Command] first, call [Begin], then
// a method such as [Round.Approve], then [Round.Finish]. Each of those methods
// returns an event that says what it did. After an error, discard the Round.
//
// Versions move in groups. The artifacts that a config lists under "together"
// are one group, and every other artifact is a group of its own. A group's
// candidates are the sets, of one version per member, that are better than what
// it runs. The group takes the best candidate that no gate holds back.
//
// Two packages below this one do the I/O that feeds it: discover finds versions,
// and health reads clusters.
package promotion
