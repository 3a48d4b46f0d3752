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
	"github.com/keelson-fn/keelson/pkg/internal/report"
)

// Message is one line for one channel. Without a channel it goes to the webhook's own.
type Message struct {
	Channel string `json:"channel,omitempty"`
	Text    string `json:"text"`
}

// Messages returns one message for each channel that should hear of an event in one of the config's environments.
func Messages(config *api.DeliveryConfig, e event.Event) []Message {
	// Slack reads <…> as a mention or a link.
	text := slackEscapes.Replace(escape.OneLine(report.Event(e)))
	channels := slices.DeleteFunc(slices.Clone(config.Environment(e.About().Environment).Notifications), func(n *api.Notification) bool {
		return n.Type != api.Slack
	})
	if len(channels) == 0 {
		return []Message{{Text: text}}
	}
	var messages []Message
	for _, channel := range channels {
		message := Message{Channel: channel.Address, Text: text}
		if !mutes(channel.Frequency, e) && !slices.Contains(messages, message) {
			messages = append(messages, message)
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
