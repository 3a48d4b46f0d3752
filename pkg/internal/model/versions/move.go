package versions

import "github.com/keelson-fn/keelson/pkg/api"

// Move is a change of version in an environment. From is zero for the first.
type Move struct {
	Config, Environment, Reference string
	From, To                       api.Version
	Via                            string
}

// String words the move, as "prod: web 1.3.0 → 1.4.0".
func (m Move) String() string {
	from, to := m.From.Tag+" → ", m.To.Tag
	switch m.From.Tag {
	case "":
		from = "→ "
	case m.To.Tag:
		from, to = m.From.Short()+" → ", m.To.Short()
	}
	return m.Environment + ": " + m.Reference + " " + from + to + map[string]string{api.ViaPin: " (pinned)", api.ViaVeto: " (rolled back)"}[m.Via]
}
