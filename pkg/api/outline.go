package api

// Outline returns what is still asked of a config once it is rendered: its name, and its
// environments' names, accounts, constraints, notifications and artifacts. It holds
// none of the config's document, which is most of the memory.
func (c *DeliveryConfig) Outline() *DeliveryConfig {
	outline := &DeliveryConfig{Origin: c.Origin.Detached(), Name: c.Name, Retired: c.Retired, PromoteConfig: c.PromoteConfig}
	for _, e := range c.Environments {
		outline.Environments = append(outline.Environments, &Environment{
			Origin: e.Origin.Detached(), Name: e.Name, Retired: e.Retired, Accounts: e.Accounts,
			Constraints:   copyEach(e.Constraints, func(c *Constraint) { c.Origin, c.Windows = c.Origin.Detached(), nil }),
			Notifications: copyEach(e.Notifications, func(n *Notification) { n.Origin = n.Origin.Detached() }),
			Required:      copyEach(e.Required, func(a *Artifact) { a.Origin = a.Origin.Detached() }),
		})
		if e.PreviewOf != nil {
			outline.Environments[len(outline.Environments)-1].PreviewOf = outline.Environment(e.PreviewOf.Name)
		}
	}
	return outline
}

func copyEach[T any](list []*T, change func(*T)) []*T {
	var copies []*T
	for _, original := range list {
		copied := *original
		change(&copied)
		copies = append(copies, &copied)
	}
	return copies
}
