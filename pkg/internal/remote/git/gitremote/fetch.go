package gitremote

import (
	"context"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// Want says what to fetch.
type Want struct {
	// Tip is a commit that the remote advertises, or zero for nothing.
	Tip plumbing.Hash
	// More lists further commits or tags to fetch along with Tip.
	More []plumbing.Hash
	// Depth counts the generations to fetch, the tip's included.
	Depth int
	// Have lists commits that the caller holds with their history, which stops at those in Shallow.
	Have, Shallow []plumbing.Hash
}

// Fetched is the outcome of a fetch.
type Fetched struct {
	Heads Heads
	// Pack needs no object outside itself to be unpacked. It is nil if nothing was wanted.
	Pack []byte
}

// Fetch asks for what choose wants, given the remote's branches. After a broken connection choose is called again.
func (r *Repository) Fetch(ctx context.Context, choose func(Heads) Want) (Fetched, error) {
	return converse(ctx, r.client(r.bulk), r.url, func(ctx context.Context, to connection) (Fetched, error) {
		session, err := to.transport.NewUploadPackSession(to.endpoint, to.auth)
		if err != nil {
			return Fetched{}, err
		}
		defer func() { _ = session.Close() }() // A pack carries its own checksum.
		advertised, err := greeting(ctx, session)
		if err != nil {
			return Fetched{}, err
		}
		fetched := Fetched{Heads: headsOf(advertised)}
		if want := choose(fetched.Heads); !want.Tip.IsZero() {
			fetched.Pack, err = r.download(ctx, session, advertised.Capabilities, want)
		}
		return fetched, err
	})
}

func (r *Repository) download(ctx context.Context, session transport.UploadPackSession, offered *capability.List, want Want) ([]byte, error) {
	request := packp.NewUploadPackRequestFromCapabilities(offered)
	request.Wants = append([]plumbing.Hash{want.Tip}, want.More...)
	// A server that cannot cut history short sends all of it.
	if offered.Supports(capability.Shallow) {
		request.Depth, request.Haves, request.Shallows = packp.DepthCommits(want.Depth), want.Have, want.Shallow
	}
	if err := accept(request.Capabilities, offered, capability.Shallow, capability.NoProgress); err != nil {
		return nil, err
	}
	if request.IsEmpty() {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reply, err := session.UploadPack(ctx, request)
	if errors.Is(err, transport.ErrEmptyUploadPackRequest) {
		err = io.ErrUnexpectedEOF // go-git's name for a server that hung up.
	}
	if err != nil {
		return nil, err
	}
	var stream io.Reader = reply
	if request.Capabilities.Supports(capability.Sideband64k) {
		stream = sideband.NewDemuxer(sideband.Sideband64k, reply)
	} else if request.Capabilities.Supports(capability.Sideband) {
		stream = sideband.NewDemuxer(sideband.Sideband, reply)
	}
	pack, err := r.bulk.ReadAll(stream)
	if err != nil {
		// Closing would wait for a git that is still writing. go-git ends it only when a read fails.
		cancel()
		_, _ = io.Copy(io.Discard, reply)
	}
	return pack, err
}

// accept adds to a request those of the capabilities that the server offers.
func accept(request, offered *capability.List, capabilities ...capability.Capability) error {
	for _, c := range capabilities {
		if offered.Supports(c) {
			if err := request.Set(c); err != nil {
				return err
			}
		}
	}
	return nil
}
