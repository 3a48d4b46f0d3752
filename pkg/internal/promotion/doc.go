// Package promotion is the one decision of which version runs where. It is a
// pure function of a config, a lock and the time.
//
// [Decide] promotes. To change the state first, as approve or record do, call
// [Begin], then an edit such as [Round.Approve], then [Round.Finish].
//
// Versions move in groups: the artifacts of a config's together are one group,
// and every other artifact is a group of its own. Gates judge a group's
// candidates, which are sets of one version per member.
package promotion
