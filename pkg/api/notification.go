package api

import "strings"

// Notification sends an environment's events to a channel of the Platform's webhook.
type Notification struct {
	Origin Origin `yaml:"-"`
	// Type is [Slack]. Keel's "email" is accepted with a warning, and sends nothing.
	Type string `yaml:"type" is:"required"`
	// Address is the channel, such as "#shop".
	Address string `yaml:"address" is:"required"`
	// Frequency selects the events: "normal" (the default) and "verbose" send all of them, "quiet" leaves
	// out promotions, and "notice" leaves out failures.
	Frequency string `yaml:"frequency"`
}

// Slack is the one type of Notification that is sent.
const Slack = "slack"

func (n *Notification) check(f *Findings) {
	n.Type = strings.ToLower(n.Type)
	n.Frequency = strings.ToLower(n.Frequency)
	if why := invalidChoice("notification type", n.Type, Slack, "email"); why != "" && n.Type != "" {
		f.Errorf(n.Origin.At("type"), "%s", why)
	}
	if n.Type == "email" {
		f.Warnf(n.Origin.At("type"), "no email is sent; use slack, or remove this")
	}
	if why := invalidChoice("frequency", n.Frequency, "verbose", "normal", "quiet", "notice"); why != "" && n.Frequency != "" {
		f.Errorf(n.Origin.At("frequency"), "%s", why)
	}
}
