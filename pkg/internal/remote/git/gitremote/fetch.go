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
	// Have lists commits that the caller already holds, with their history. That history stops at the commits in Shallow.
	Have, Shallow []plumbing.Hash
}

// Fetched is the outcome of a fetch.
type Fetched struct {
	Heads Heads
	// Pack needs no object outside itself to be unpacked. It is nil if nothing was wanted.
	Pack []byte
}

// Fetch lists the remote's refs, calls choose with them, and downloads what choose returns.
// After a broken connection, choose may be called again.
func (r *Repository) Fetch(ctx context.Context, choose func(Heads) Want) (Fetched, error) {
	return withRemoteResult(ctx, r.client(r.bulkPolicy), r.url, func(ctx context.Context, conn connection) (Fetched, error) {
		session, err := conn.transport.NewUploadPackSession(conn.endpoint, conn.auth)
		if err != nil {
			return Fetched{}, err
		}
		defer func() { _ = session.Close() }() // A failure to close can be ignored, since a pack carries its own checksum.
		advertised, err := readAdvertisedRefs(ctx, session)
		if err != nil {
			return Fetched{}, err
		}
		fetched := Fetched{Heads: parseHeads(advertised)}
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
		request.Depth = packp.DepthCommits(want.Depth)
		request.Haves = want.Have
		request.Shallows = want.Shallow
	}
	if err := requestIfOffered(request.Capabilities, offered, capability.Shallow, capability.NoProgress); err != nil {
		return nil, err
	}
	if request.IsEmpty() {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reply, err := session.UploadPack(ctx, request)
	if errors.Is(err, transport.ErrEmptyUploadPackRequest) {
		err = io.ErrUnexpectedEOF // go-git returns that error when the server has hung up.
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
	pack, err := r.bulkPolicy.ReadAll(stream)
	if err != nil {
		// Closing the session would wait for a git process that is still writing.
		// go-git kills that process only when a read fails, so cancel and read once more.
		cancel()
		_, _ = io.Copy(io.Discard, reply)
	}
	return pack, err
}

// requestIfOffered adds each of the capabilities to a request, if the server offers it.
func requestIfOffered(request, offered *capability.List, capabilities ...capability.Capability) error {
	for _, c := range capabilities {
		if offered.Supports(c) {
			if err := request.Set(c); err != nil {
				return err
			}
		}
	}
	return nil
}
