// Package notify tells a Slack-compatible webhook of promotions, failures and
// waiting approvals.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/report"
)

// Webhook collects messages, and sends them once git has what they tell of.
type Webhook struct {
	// URL is a secret.
	URL    string
	queued []message
}

// Queue adds the messages for some events of a config.
func (w *Webhook) Queue(config *api.DeliveryConfig, events ...event.Event) {
	for _, e := range events {
		w.queued = append(w.queued, messagesFor(config, e)...)
	}
}

// QueueMoves adds the messages for the moves of a plan, config by config.
func (w *Webhook) QueueMoves(plan *output.Plan) {
	moves := map[string][]event.Event{}
	for _, move := range plan.Moves {
		moves[move.Config] = append(moves[move.Config], move)
	}
	for _, u := range plan.Units {
		w.Queue(u.Config, moves[u.Config.Name]...)
	}
}

// message is one line for one channel. Without a channel it goes to the webhook's own.
type message struct {
	Channel string `json:"channel,omitempty"`
	Text    string `json:"text"`
}

// messagesFor returns one message for each channel that should hear of an event in one of the config's environments.
func messagesFor(config *api.DeliveryConfig, e event.Event) []message {
	// Slack reads <…> as a mention or a link.
	text := slackEscapes.Replace(escape.OneLine(report.Events{}.Line(e)))
	channels := slices.DeleteFunc(slices.Clone(config.Environment(e.About().Environment).Notifications), func(n *api.Notification) bool {
		return n.Type != api.Slack
	})
	if len(channels) == 0 {
		return []message{{Text: text}}
	}
	var messages []message
	for _, channel := range channels {
		m := message{Channel: channel.Address, Text: text}
		if !mutes(channel.Frequency, e) && !slices.Contains(messages, m) {
			messages = append(messages, m)
		}
	}
	return messages
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// mutes reports whether a channel's frequency leaves an event out. As in Keel, quiet
// leaves out good news, and notice bad news. Every channel hears of a due approval.
func mutes(frequency string, e event.Event) bool {
	switch e.(type) {
	case event.Move:
		return frequency == "quiet"
	case event.Failure, event.AutomaticVeto:
		return frequency == "notice"
	}
	return false
}

// Send posts what is queued, in one request per channel. It does not try again,
// which could say things twice. No error holds the URL.
func (w *Webhook) Send(ctx context.Context) error {
	var joined []message
	for _, m := range w.queued {
		if i := slices.IndexFunc(joined, func(j message) bool { return j.Channel == m.Channel }); i >= 0 {
			joined[i].Text += "\n" + m.Text
		} else {
			joined = append(joined, m)
		}
	}
	w.queued = nil
	var failure error
	for _, m := range joined {
		err := post(ctx, w.URL, m)
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

func post(ctx context.Context, webhook string, m message) error {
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
