// Package scaffold makes the files with which a user starts.
//
// For keelson init, New plans a first config, around an image or from copies of
// existing manifests, and the Plan checks and writes it. For keelson import, Wrap
// and FromFIAAS turn Keel's and FIAAS's files into DeliveryConfigs. Both commands
// edit the user's text where they can, so that comments, blank lines and anchors
// stay as they were written.
package scaffold
