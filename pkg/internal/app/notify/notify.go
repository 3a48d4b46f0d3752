// Package notify tells a Slack-compatible webhook of promotions, failures and
// waiting approvals.
package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// Message is one line for one channel. Without a channel it goes to the webhook's own.
type Message struct {
	Channel string `json:"channel,omitempty"`
	Text    string `json:"text"`
}

// address returns the messages for an event. muted is the frequency that leaves it out.
func address(config *api.DeliveryConfig, environment *api.Environment, muted, text string) []Message {
	// Slack reads <…> as a mention or a link.
	text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(escape.OneLine(config.Name + "/" + text))
	channels := slices.DeleteFunc(slices.Clone(environment.Notifications), func(n *api.Notification) bool { return n.Type != api.Slack })
	if len(channels) == 0 {
		return []Message{{Text: text}}
	}
	var messages []Message
	for _, n := range channels {
		if message := (Message{n.Address, text}); (muted == "" || n.Frequency != muted) && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	return messages
}

// Promotion returns the messages for a move that was published.
func Promotion(config *api.DeliveryConfig, move versions.Move) []Message {
	return address(config, config.Environment(move.Environment), "quiet", move.String())
}

// Announce returns the messages for the failures and waiting approvals in a
// lock that nobody has heard of, and marks them in the lock. Send them only once
// that lock is stored, so that each is sent once.
func Announce(config *api.DeliveryConfig, lock *api.DeliveryLock) []Message {
	var messages []Message
	for _, e := range config.Environments {
		if e.Retired {
			continue
		}
		add := func(announced *bool, muted, format string, args ...any) {
			if !*announced {
				*announced = true
				messages = append(messages, address(config, e, muted, e.Name+": "+fmt.Sprintf(format, args...))...)
			}
		}
		var running []string
		for _, a := range e.Artifacts {
			track, known := lock.Track(e.Name, a.Reference), lock.Artifacts[a.Reference]
			if track.Current != nil {
				running = append(running, a.Reference+" "+track.Current.Version.Tag)
			}
			for _, veto := range track.Vetoes {
				if veto.Automatic {
					add(&veto.Announced, "notice", "%s %s is vetoed, as %s", a.Reference, veto.Version.Tag, veto.Reason)
				}
			}
			for _, j := range track.Judgements {
				if j.Verdict == "" {
					add(&j.Announced, "", "%s %s waits for approval: %s", a.Reference, j.Version.Tag,
						promotion.ApproveCommand(config.Name, e.Name, a.Reference, promotion.Name(known, j.Version)))
				}
			}
		}
		if rollout := &lock.Environment(e.Name).Rollout; rollout.Result == api.Failed {
			add(&rollout.Announced, "notice", "%s failed%s", cmp.Or(strings.Join(running, " with "), "it"), promotion.Signature(&api.Decision{Reason: rollout.Reason}))
		}
	}
	return messages
}

// Send posts one request per channel. It does not try again, which could say
// things twice, and no error holds the URL, which is a secret.
func Send(ctx context.Context, webhook string, messages []Message) error {
	var joined []Message
	for _, m := range messages {
		if i := slices.IndexFunc(joined, func(j Message) bool { return j.Channel == m.Channel }); i >= 0 {
			joined[i].Text += "\n" + m.Text
		} else {
			joined = append(joined, m)
		}
	}
	var failure error
	for _, m := range joined {
		err := post(ctx, webhook, m)
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

func post(ctx context.Context, webhook string, m Message) error {
	// What is already in git should be said, even if the run is being stopped.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return errors.New("it answered " + reply.Status)
	}
	return nil
}
