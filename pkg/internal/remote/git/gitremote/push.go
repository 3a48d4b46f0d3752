package gitremote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

const maxRemarkBytes = 4096

// Update moves a branch from Old, which is zero for a new branch, to New.
type Update struct {
	Branch   string
	Old, New plumbing.Hash
	// Pack holds the objects that the remote lacks.
	Pack []byte
}

// Rejection is a server's refusal of an Update.
type Rejection struct {
	// Reason is the server's status for the branch, and Remarks what it or its hooks printed.
	Reason, Remarks string
}

func (r *Rejection) Error() string {
	if r.Remarks == "" {
		return "the remote refused: " + r.Reason
	}
	return "the remote refused: " + r.Reason + " (" + r.Remarks + ")"
}

// Push sends an update, which the server applies only if the branch is still at Old.
// An error does not prove that the update was not applied: the reply may have been lost.
func (r *Repository) Push(ctx context.Context, update Update) error {
	_, err := converse(ctx, newClient(r.bulk, r.connections), r.url, func(ctx context.Context, to connection) (struct{}, error) {
		return struct{}{}, to.push(ctx, update)
	})
	return err
}

func (r connection) push(ctx context.Context, update Update) error {
	session, err := r.transport.NewReceivePackSession(r.endpoint, r.auth)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }() // The report has the verdict.
	advertised, err := greeting(ctx, session)
	if err != nil {
		return err
	}
	ref := plumbing.NewBranchReferenceName(update.Branch)
	if advertised.References[ref.String()] != update.Old {
		return &Rejection{Reason: "it shows the branch at another commit"}
	}
	var remarks remarks
	request := packp.NewReferenceUpdateRequestFromCapabilities(advertised.Capabilities)
	request.Commands = []*packp.Command{{Name: ref, Old: update.Old, New: update.New}}
	request.Packfile, request.Progress = io.NopCloser(bytes.NewReader(update.Pack)), &remarks
	if err := accept(request.Capabilities, advertised.Capabilities, capability.Sideband64k, capability.Quiet); err != nil {
		return err
	}
	if r.endpoint.Protocol == "file" {
		ctx = context.WithoutCancel(ctx) // go-git would kill git, which may then leave the branch locked.
	}
	report, err := session.ReceivePack(ctx, request)
	if report == nil {
		if err == nil {
			err = errors.New("the remote did not say whether it took the push")
		}
		return err
	}
	if report.UnpackStatus != "ok" {
		return &Rejection{Reason: oneLine(report.UnpackStatus), Remarks: oneLine(string(remarks))}
	}
	for _, status := range report.CommandStatuses {
		if status.ReferenceName != ref {
			continue
		}
		if status.Error() == nil {
			return nil
		}
		return &Rejection{Reason: oneLine(status.Status), Remarks: oneLine(string(remarks))}
	}
	return errors.New("the remote's report does not mention the branch")
}

// remarks keeps the end of what a server prints, where a hook gives its verdict.
type remarks []byte

func (r *remarks) Write(p []byte) (int, error) {
	*r = append(*r, p...)
	*r = (*r)[max(0, len(*r)-maxRemarkBytes):]
	return len(p), nil
}

// oneLine makes a server's text fit for a log.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
