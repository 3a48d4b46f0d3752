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
	_, err := withRemoteResult(ctx, newClient(r.bulkPolicy, r.connections), r.url, func(ctx context.Context, conn connection) (struct{}, error) {
		return struct{}{}, conn.push(ctx, update)
	})
	return err
}

func (c connection) push(ctx context.Context, update Update) error {
	session, err := c.transport.NewReceivePackSession(c.endpoint, c.auth)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }() // The server's report says whether the push worked.
	advertised, err := readAdvertisedRefs(ctx, session)
	if err != nil {
		return err
	}
	ref := plumbing.NewBranchReferenceName(update.Branch)
	if advertised.References[ref.String()] != update.Old {
		return &Rejection{Reason: "it shows the branch at another commit"}
	}
	var remarks tailBuffer
	request := packp.NewReferenceUpdateRequestFromCapabilities(advertised.Capabilities)
	request.Commands = []*packp.Command{{Name: ref, Old: update.Old, New: update.New}}
	request.Packfile = io.NopCloser(bytes.NewReader(update.Pack))
	request.Progress = &remarks
	if err := requestIfOffered(request.Capabilities, advertised.Capabilities, capability.Sideband64k, capability.Quiet); err != nil {
		return err
	}
	if c.endpoint.Protocol == "file" {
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

// tailBuffer keeps the last maxRemarkBytes of what a server prints, since a hook gives its reason at the end.
type tailBuffer []byte

func (b *tailBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-maxRemarkBytes):]
	return len(p), nil
}

// oneLine replaces each run of white space and control characters in a server's text with one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
